package main

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"
)

func TestJSONTextIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("aaaa !#\"\\]\x00\x01\x1f\n\r\t\x7f\u0080é"))).Draw(t, "text")
		quoted := append(appendJSONText([]byte(`"`), []byte(text)), '"')
		var got string
		if err := json.Unmarshal(quoted, &got); err != nil || got != text {
			t.Errorf("%s is read as %q, %v", quoted, got, err)
		}
	})
}
