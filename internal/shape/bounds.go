package shape

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"unicode/utf8"
)

// checkBounds says which bound keeps every stored object from having a value.
func (s Shape) checkBounds(value any) error {
	bound := s.broken(value)
	if bound == "" {
		return nil
	}
	return fmt.Errorf("it %s in every stored object", bound)
}

func (s Shape) broken(value any) string {
	if whole, ok := value.(int64); ok {
		value = float64(whole)
	}
	if n, ok := value.(float64); ok && s.goType != nil && s.goType.Kind() == reflect.Int32 && (n < math.MinInt32 || n > math.MaxInt32) {
		return "fits into 32 bits"
	}
	if s.schema == nil {
		return ""
	}
	switch value := value.(type) {
	case float64:
		return s.brokenByNumber(value)
	case string:
		if matches, err := regexp.MatchString(s.schema.Pattern, value); err == nil && !matches {
			return "matches " + s.schema.Pattern
		}
		return brokenByLength(utf8.RuneCountInString(value), s.schema.MinLength, s.schema.MaxLength, "characters")
	case []any:
		return brokenByLength(len(value), s.schema.MinItems, s.schema.MaxItems, "items")
	}
	return ""
}

func (s Shape) brokenByNumber(n float64) string {
	switch least, most := s.schema.Minimum, s.schema.Maximum; {
	case least != nil && s.schema.ExclusiveMinimum && n <= *least:
		return fmt.Sprint("is more than ", *least)
	case least != nil && n < *least:
		return fmt.Sprint("is at least ", *least)
	case most != nil && s.schema.ExclusiveMaximum && n >= *most:
		return fmt.Sprint("is less than ", *most)
	case most != nil && n > *most:
		return fmt.Sprint("is at most ", *most)
	}
	return ""
}

func brokenByLength(length int, least, most *int64, unit string) string {
	switch {
	case least != nil && int64(length) < *least:
		return fmt.Sprintf("has at least %d %s", *least, unit)
	case most != nil && int64(length) > *most:
		return fmt.Sprintf("has at most %d %s", *most, unit)
	}
	return ""
}
