package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// Open returns a file's text as a stream of UTF-8, of any length.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	raw, err := unzip(bufio.NewReader(file))
	if err != nil {
		return nil, errors.Join(fileError(path, err), file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), file}, nil
}

// ReadFile returns a file's text as UTF-8 with "\n" for line ends. It refuses more than [MaxSize].
func ReadFile(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, fileError(path, err)
	}
	if len(text) > MaxSize {
		return nil, Place{File: path}.Errorf("the file is %w", ErrTooLarge)
	}
	text = Normalize(text)
	return text, CheckUTF8(Place{File: path, Line: 1, Column: 1}, text)
}

// Normalize makes every line end "\n", and drops the byte order marks that joining files leaves at the starts of lines.
func Normalize(text []byte) []byte {
	for _, old := range []string{"\r\r\n", "\r\n", "\r", "\n" + byteOrderMark} {
		if bytes.Contains(text, []byte(old)) {
			text = bytes.ReplaceAll(text, []byte(old), []byte{'\n'})
		}
	}
	return bytes.TrimPrefix(text, []byte(byteOrderMark))
}

// CheckUTF8 names the first byte of text, which begins at start, that is not UTF-8. A zero byte counts as one,
// since it is the sign of UTF-16 with no byte order mark. One encoding cannot be told from another, so none is guessed.
func CheckUTF8(start Place, text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(text[offset:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return start.after(text[:offset]).Errorf("the byte %#x is not UTF-8; save the file as UTF-8", text[offset])
		}
		offset += size
	}
}

func unzip(r *bufio.Reader) (io.Reader, error) {
	if head, _ := r.Peek(2); bytes.Equal(head, []byte{0x1f, 0x8b}) { // an error comes again with the first read
		return gzip.NewReader(r)
	}
	return r, nil
}

// fileError names the path once, without the system call that failed.
func fileError(path string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return Place{File: path}.Wrap(err)
}
