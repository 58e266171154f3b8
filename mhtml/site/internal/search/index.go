// Package search writes a full-text index as script files, the only data that a
// page opened from file: may load. [Script] is the program that reads them.
//
// The index is a series of segments, each written when it has filled its share of
// memory. A segment is a sorted list of words, cut into files. The catalog names the
// first word of each file, so a query loads about one file a segment for each word.
package search

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Script is the program of the search page.
//
//go:embed search.js
var Script string

// Folder holds the files of an index, and the script.
const Folder = "search/"

// RowsPerFile is how many rows of results one file holds.
const RowsPerFile = 100

const (
	segmentMemory = 24 << 20
	wordOverhead  = 112 // the memory that a word takes, besides its letters and its messages
	fileSize      = 256 << 10
)

// dataStart begins each file. It hands the data to the element that loaded the file.
const dataStart = "document.currentScript.data = "

// Store takes a finished file. It must not keep the content.
type Store func(name string, content []byte) error

// Index collects words. It is not safe for concurrent use.
type Index struct {
	store Store
	// Most words are no longer than their head, and a number is quicker to look up than a string.
	short    map[uint64]*word
	long     map[string]*word
	memory   int
	segments [][]string // the first word of each file
}

type word struct {
	text string
	head uint64
	// messages holds the steps from one message's number to the next, starting at -1.
	messages []byte
	last     int
}

// NewIndex returns an empty index.
func NewIndex(store Store) *Index {
	return &Index{store: store, short: map[uint64]*word{}, long: map[string]*word{}, segments: [][]string{}}
}

// Add adds the words of a message. Messages are numbered from 0, and come in that order.
func (x *Index) Add(message int, words *Words) error {
	start := 0
	for end, b := range words.text {
		if b != ' ' {
			continue
		}
		x.addWord(message, words.text[start:end])
		start = end + 1
		if x.memory > segmentMemory {
			if err := x.endSegment(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *Index) addWord(message int, text []byte) {
	w := x.find(text)
	if w.last != message {
		before := cap(w.messages)
		w.messages = appendNumber(w.messages, message-w.last)
		w.last = message
		x.memory += cap(w.messages) - before
	}
}

// find returns a word, which it adds if it is new.
func (x *Index) find(text []byte) *word {
	head := headOf(text)
	var w *word
	if len(text) <= headLength {
		w = x.short[head]
	} else {
		w = x.long[string(text)]
	}
	if w != nil {
		return w
	}
	w = &word{text: string(text), head: head, last: -1}
	if len(text) <= headLength {
		x.short[head] = w
	} else {
		x.long[w.text] = w
	}
	x.memory += wordOverhead + len(text)
	return w
}

const headLength = 8

// headOf returns the first bytes of a word as a number that sorts as they do.
func headOf(text []byte) uint64 {
	var head uint64
	for i, b := range text[:min(len(text), headLength)] {
		head |= uint64(b) << (56 - 8*i)
	}
	return head
}

func (x *Index) sortedWords() []*word {
	type keyed struct {
		head uint64
		word *word
	}
	keys := make([]keyed, 0, len(x.short)+len(x.long))
	for head, w := range x.short {
		keys = append(keys, keyed{head, w})
	}
	for _, w := range x.long {
		keys = append(keys, keyed{w.head, w})
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return strings.Compare(a.word.text, b.word.text)
	})
	sorted := make([]*word, len(keys))
	for i, key := range keys {
		sorted[i] = key.word
	}
	return sorted
}

// appendNumber writes five bits a character, the lowest first. The last digit
// counts from "0" and the others from "_", so that none needs an escape in a string.
func appendNumber(out []byte, number int) []byte {
	for ; number >= 32; number >>= 5 {
		out = append(out, '_'+byte(number&31))
	}
	return append(out, '0'+byte(number))
}

// endSegment writes each word and its messages, with spaces between them all.
func (x *Index) endSegment() error {
	sorted := x.sortedWords()
	firstWords := []string{}
	var file []byte
	for len(sorted) > 0 {
		name := fmt.Sprintf("%swords-%d-%d.js", Folder, len(x.segments), len(firstWords))
		firstWords = append(firstWords, sorted[0].text)
		file = append(file[:0], dataStart+`"`...)
		for len(sorted) > 0 && len(file) < fileSize {
			file = append(file, sorted[0].text...)
			file = append(file, ' ')
			file = append(file, sorted[0].messages...)
			file = append(file, ' ')
			sorted = sorted[1:]
		}
		file = append(file, "\"\n"...)
		if err := x.store(name, file); err != nil {
			return err
		}
	}
	x.segments = append(x.segments, firstWords)
	clear(x.short)
	clear(x.long)
	x.memory = 0
	return nil
}

// Finish writes the last segment and the catalog. Ranks gives each message's place among
// all rows of results. The rows from firstApart on are shown only when the reader asks.
func (x *Index) Finish(ranks []int, firstApart int) error {
	if err := x.endSegment(); err != nil {
		return err
	}
	catalog := map[string]any{"segments": x.segments, "ranks": ranks, "firstApart": firstApart, "rowsPerFile": RowsPerFile}
	return x.store(Folder+"catalog.js", dataFile(catalog))
}

// RowsName returns the name of a file of rows, counted from 0.
func RowsName(number int) string { return fmt.Sprintf("%srows-%d.js", Folder, number) }

// RowsFile returns the content of a file of rows. Each row is markup, which the script trusts.
func RowsFile(rows []string) []byte { return dataFile(rows) }

func dataFile(data any) []byte {
	file := bytes.NewBufferString(dataStart)
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // Strings and integers always encode.
	return file.Bytes()
}
