package hunt

// Mixes are worth going on with while fewestNovel of the last yieldSpan reach something new.
const yieldSpan, fewestNovel = 300, 30

// A yield says of the latest mixes whether each reached new behaviour.
type yield []bool

func (y *yield) add(novel bool) {
	*y = append((*y)[max(0, len(*y)+1-yieldSpan):], novel)
}

func (y *yield) novel() (n int) {
	for _, novel := range *y {
		if novel {
			n++
		}
	}
	return n
}

func (y *yield) meagre() bool { return len(*y) == yieldSpan && y.novel() < fewestNovel }
