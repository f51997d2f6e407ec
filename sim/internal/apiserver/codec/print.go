package codec

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

// MarshalJSON encodes a value that was decoded or built by the server, and so cannot fail to encode.
func MarshalJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding %#v as JSON: %v", value, err))
	}
	return data
}

// MarshalContent is MarshalJSON for decoded JSON, with the same result and no reflection.
func MarshalContent(content map[string]any) []byte {
	const typicalSize = 1024
	return appendValue(make([]byte, 0, typicalSize), content)
}

func appendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return appendString(out, value)
	case int64:
		return strconv.AppendInt(out, value, 10)
	case bool:
		return strconv.AppendBool(out, value)
	case map[string]any:
		if value != nil {
			return appendObject(out, value)
		}
	case []any:
		if value != nil {
			return appendList(out, value)
		}
	}
	return append(out, MarshalJSON(value)...)
}

func appendObject(out []byte, object map[string]any) []byte {
	if len(object) == 0 {
		return append(out, "{}"...)
	}
	names := make([]string, 0, 12)
	for name := range object {
		names = append(names, name)
	}
	slices.Sort(names)
	separator := byte('{')
	for _, name := range names {
		out = append(appendString(append(out, separator), name), ':')
		out, separator = appendValue(out, object[name]), ','
	}
	return append(out, '}')
}

func appendList(out []byte, list []any) []byte {
	out = append(out, '[')
	for i, item := range list {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendValue(out, item)
	}
	return append(out, ']')
}

func appendString(out []byte, s string) []byte {
	start := len(out)
	out = append(out, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"':
			out = append(out, '\\', c)
		case c < ' ' || c > '~' || c == '\\' || c == '<' || c == '>' || c == '&':
			return append(out[:start], MarshalJSON(s)...)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
