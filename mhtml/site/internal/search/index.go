// Package search writes a full-text index as script files, the only data that a
// page opened from file: may load. [Script] is the program that reads them.
//
// The index is a series of segments, each written when it has filled its share of
// memory. A segment is a sorted list of words, cut into files. The catalog names the
// first word of each file, so a query loads about one file a segment for each word.
package search

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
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
	segmentMemory = 32 << 20
	fileSize      = 256 << 10
)

// dataStart begins each file. It hands the data to the element that loaded the file.
const dataStart = "document.currentScript.data = "

// Store takes a finished file. It must not keep the content.
type Store func(name string, content []byte) error

// Index collects words. It is not safe for concurrent use.
type Index struct {
	store    Store
	segment  *segment
	segments [][]string // the first word of each file of those that are written
}

// NewIndex returns an empty index.
func NewIndex(store Store) *Index { return &Index{store: store, segment: newSegment()} }

// Add adds the words of a message. Messages are numbered from 0, and come in that order.
func (x *Index) Add(message int, words *Words) error {
	batch := make([][]byte, 0, batchSize)
	for word := range words.all {
		batch = append(batch, word)
		if len(batch) < batchSize {
			continue
		}
		if err := x.addBatch(message, batch); err != nil {
			return err
		}
		batch = batch[:0]
	}
	return x.addBatch(message, batch)
}

func (x *Index) addBatch(message int, words [][]byte) error {
	x.segment.addBatch(int32(message), words)
	if x.segment.memory > segmentMemory {
		return x.endSegment()
	}
	return nil
}

// endSegment writes each word and its messages, with spaces between them all.
func (x *Index) endSegment() error {
	firstWords := []string{}
	var file []byte
	endFile := func() error {
		name := fmt.Sprintf("%swords-%d-%d.js", Folder, len(x.segments), len(firstWords)-1)
		err := x.store(name, append(file, "\"\n"...))
		file = file[:0]
		return err
	}
	for word, messages := range x.segment.sorted {
		if len(file) >= fileSize {
			if err := endFile(); err != nil {
				return err
			}
		}
		if len(file) == 0 {
			firstWords = append(firstWords, string(word))
			file = append(file, dataStart+`"`...)
		}
		file = append(file, word...)
		file = append(file, ' ')
		file = appendMessages(file, messages)
		file = append(file, ' ')
	}
	if len(file) > 0 {
		if err := endFile(); err != nil {
			return err
		}
	}
	x.segments = append(x.segments, firstWords)
	x.segment = newSegment()
	return nil
}

// appendMessages writes the step to each number from the one before, starting at -1.
// A step takes five bits a character, the lowest first. Its last digit counts from "0"
// and the others from "_", so that none needs an escape in a string.
func appendMessages(out []byte, messages []int32) []byte {
	last := int32(-1)
	for _, message := range messages {
		step := message - last
		for ; step >= 32; step >>= 5 {
			out = append(out, '_'+byte(step&31))
		}
		out = append(out, '0'+byte(step))
		last = message
	}
	return out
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
