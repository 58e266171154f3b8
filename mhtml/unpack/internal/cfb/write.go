package cfb

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf16"
)

const (
	writtenSectorSize = 512
	numbersPerSector  = writtenSectorSize / 4
	numbersInHeader   = (headerSize - atDIFAT) / 4
	fatSector         = 0xFFFFFFFD
	difatSector       = 0xFFFFFFFC
)

// Write returns a compound file whose root holds what a storage holds. That is
// how an embedded Word or Excel document becomes a file again.
func Write(root *Entry) []byte {
	sectors := allocator{size: writtenSectorSize}
	miniSectors := allocator{size: miniSectorSize}
	entries := []*Entry{root}
	directory := newRecord("Root Entry")
	for id := 0; id < len(entries); id++ {
		entry := entries[id]
		record := directory[id*entrySize:]
		if !entry.IsStorage {
			target := &sectors
			if len(entry.Data) < miniCutoff {
				target = &miniSectors
			}
			record[atType] = typeStream
			setContent(record, target.add(entry.Data), len(entry.Data))
			continue
		}
		record[atType] = typeStorage
		copy(record[atClass:], entry.Class[:])
		first := len(entries)
		for _, child := range slices.SortedStableFunc(slices.Values(entry.Children), compareNames) {
			entries = append(entries, child)
			directory = append(directory, newRecord(child.Name)...)
		}
		blackLevels := bits.Len(uint(len(entry.Children)+1)) - 1
		le.PutUint32(directory[id*entrySize+atChild:], linkSiblings(directory, first, len(entries), blackLevels))
	}
	directory[atType] = typeRoot
	setContent(directory, sectors.add(miniSectors.data), len(miniSectors.data))
	for len(directory)%writtenSectorSize != 0 {
		directory = append(directory, newRecord("")...)
	}

	header := make([]byte, atDIFAT, headerSize)
	copy(header, Signature)
	copy(header[atVersion:], "\x3e\x00\x03\x00\xfe\xff\x09\x00\x06\x00") // version 3, little-endian, the sector sizes
	le.PutUint32(header[atMiniCutoff:], miniCutoff)
	le.PutUint32(header[atFirstDirectory:], sectors.add(directory))
	miniFAT := fillUp(miniSectors.table)
	le.PutUint32(header[atFirstMiniFAT:], sectors.add(miniFAT))
	le.PutUint32(header[atMiniFATCount:], uint32(len(miniFAT)/writtenSectorSize))
	return withTables(header, &sectors)
}

// compareNames gives the order of MS-CFB section 2.6.4.
func compareNames(a, b *Entry) int {
	first := utf16.Encode([]rune(strings.ToUpper(a.Name)))
	second := utf16.Encode([]rune(strings.ToUpper(b.Name)))
	return cmp.Or(cmp.Compare(len(first), len(second)), slices.Compare(first, second))
}

func newRecord(name string) []byte {
	record := make([]byte, entrySize)
	for _, link := range []int{atLeft, atRight, atChild} {
		le.PutUint32(record[link:], none)
	}
	if name == "" {
		return record
	}
	units := utf16.Encode([]rune(name))
	units = units[:min(len(units), atNameLength/2-1)]
	for i, unit := range units {
		le.PutUint16(record[2*i:], unit)
	}
	le.PutUint16(record[atNameLength:], uint16(2*len(units)+2))
	record[atColor] = 1
	return record
}

func setContent(record []byte, firstSector uint32, size int) {
	le.PutUint32(record[atFirstSector:], firstSector)
	le.PutUint32(record[atSize:], uint32(size))
}

// linkSiblings makes a red-black tree of some sorted entries, and returns its top. Only an unfilled last level is red.
func linkSiblings(directory []byte, from, to, blackLevels int) uint32 {
	if from == to {
		return none
	}
	middle := (from + to) / 2
	record := directory[middle*entrySize:]
	if blackLevels == 0 {
		record[atColor] = 0
	}
	le.PutUint32(record[atLeft:], linkSiblings(directory, from, middle, blackLevels-1))
	le.PutUint32(record[atRight:], linkSiblings(directory, middle+1, to, blackLevels-1))
	return uint32(middle)
}

// allocator lays streams out one after the other.
type allocator struct {
	size  int
	data  []byte
	table []byte
}

func (a *allocator) count() int { return len(a.table) / 4 }

// add stores content, and returns its first sector.
func (a *allocator) add(content []byte) uint32 {
	if len(content) == 0 {
		return endOfChain
	}
	first := a.count()
	count := (len(content) + a.size - 1) / a.size
	a.data = append(a.data, content...)
	a.data = append(a.data, make([]byte, count*a.size-len(content))...)
	for next := first + 1; next < first+count; next++ {
		a.table = le.AppendUint32(a.table, uint32(next))
	}
	a.table = le.AppendUint32(a.table, endOfChain)
	return uint32(first)
}

// fillUp pads a table with free entries to the end of its last sector.
func fillUp(table []byte) []byte {
	missing := (writtenSectorSize - len(table)%writtenSectorSize) % writtenSectorSize
	return append(table, bytes.Repeat([]byte{0xFF}, missing)...)
}

// withTables completes a file with the FAT, which also covers itself, and the DIFAT, which lists the FAT's sectors.
func withTables(header []byte, sectors *allocator) []byte {
	const listedPerSector = numbersPerSector - 1
	firstFAT := sectors.count()
	var fatCount, difatCount int
	for fatCount*numbersPerSector < firstFAT+fatCount+difatCount {
		fatCount++
		difatCount = (max(fatCount-numbersInHeader, 0) + listedPerSector - 1) / listedPerSector
	}
	firstDIFAT := firstFAT + fatCount

	fat := sectors.table
	var list []byte
	for i := range fatCount {
		fat = le.AppendUint32(fat, fatSector)
		list = le.AppendUint32(list, uint32(firstFAT+i))
	}
	inHeader := min(len(list), 4*numbersInHeader)
	header = fillUp(append(header, list[:inHeader]...))
	le.PutUint32(header[atFATCount:], uint32(fatCount))
	le.PutUint32(header[atDIFATCount:], uint32(difatCount))

	// Each link is written once the sector that it leads to is known to exist.
	difat := make([]byte, 0, difatCount*writtenSectorSize)
	link := header[atFirstDIFAT:]
	for piece := range slices.Chunk(list[inHeader:], 4*listedPerSector) {
		fat = le.AppendUint32(fat, difatSector)
		le.PutUint32(link, uint32(firstDIFAT+len(difat)/writtenSectorSize))
		difat = fillUp(append(difat, piece...))
		link = difat[len(difat)-4:]
	}
	le.PutUint32(link, endOfChain)
	return slices.Concat(header, sectors.data, fillUp(fat), difat)
}
