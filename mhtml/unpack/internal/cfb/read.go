// Package cfb reads and writes compound files (MS-CFB), the container of Outlook's .msg.
//
// Unlike github.com/richardlehane/mscfb, it reads what is left of a file that was
// cut off, and it gives each sector to one stream only, so that a file's streams
// cannot add up to more than the file.
package cfb

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// Signature begins every compound file.
const Signature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// The layout of the header (MS-CFB section 2.2).
const (
	headerSize       = 512
	atVersion        = 24
	atSectorShift    = 30
	atFATCount       = 44
	atFirstDirectory = 48
	atMiniCutoff     = 56
	atFirstMiniFAT   = 60
	atMiniFATCount   = 64
	atFirstDIFAT     = 68
	atDIFATCount     = 72
	atDIFAT          = 76
)

// The layout of a directory entry (MS-CFB section 2.6.1).
const (
	entrySize     = 128
	atNameLength  = 64
	atType        = 66
	atColor       = 67
	atLeft        = 68
	atRight       = 72
	atChild       = 76
	atClass       = 80
	atFirstSector = 116
	atSize        = 120

	typeStorage = 1
	typeStream  = 2
	typeRoot    = 5
)

const (
	miniSectorSize = 64
	miniCutoff     = 4096 // a smaller stream lies in the mini stream
	endOfChain     = 0xFFFFFFFE
	none           = 0xFFFFFFFF // no sector, or no entry
	wholeChain     = math.MaxInt
)

var le = binary.LittleEndian

// Entry is a stream, which has data, or a storage, which has children.
type Entry struct {
	Name      string
	IsStorage bool
	Class     [16]byte // says which program a storage belongs to
	Data      []byte
	Children  []*Entry
}

// Child returns the entry of a name in a storage, or nil.
func (e *Entry) Child(name string) *Entry {
	for _, child := range e.Children {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// File is a compound file that has been read. Its streams may share the input's memory.
type File struct {
	Root    *Entry
	Damaged bool
	// Entries lists all that could be read, in the order of the directory.
	Entries []*Entry
	// Orphans are the entries that damage has parted from their storage.
	Orphans map[*Entry]bool
}

// Read reads a compound file. It returns nil if not even the root can be found.
func Read(data []byte) *File {
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(Signature)) {
		return nil
	}
	shift := le.Uint16(data[atSectorShift:])
	if shift != 9 && shift != 12 {
		return nil
	}
	sectorSize := 1 << shift
	r := reader{sectors: newSectors(data[min(sectorSize, len(data)):], sectorSize)}
	r.sectors.table = readFAT(data[:headerSize], r.sectors)
	r.directory, _ = r.sectors.chain(le.Uint32(data[atFirstDirectory:]), wholeChain) // Links to lost entries show the damage.
	if len(r.directory) < entrySize || r.directory[atType] != typeRoot {
		return nil
	}
	miniStream, _ := r.sectors.chain(le.Uint32(r.directory[atFirstSector:]), wholeChain) // So do the streams in it.
	r.miniSectors = newSectors(miniStream, miniSectorSize)
	r.miniSectors.table, _ = r.sectors.chain(le.Uint32(data[atFirstMiniFAT:]), wholeChain)
	r.readDirectory()
	return &r.file
}

// sectors is an array of sectors, with the table that chains them.
type sectors struct {
	data  []byte
	size  int
	table []byte // for each sector, the number of the next
	taken []bool
	runs  [][]byte // memory for chain to reuse
}

func newSectors(data []byte, size int) *sectors {
	return &sectors{data: data, size: size, taken: make([]bool, (len(data)+size-1)/size)}
}

// take returns a sector, or nil if it is missing or was taken before. The last one may be short.
func (s *sectors) take(number uint32) []byte {
	if int64(number) >= int64(len(s.taken)) || s.taken[number] {
		return nil
	}
	s.taken[number] = true
	start := int(number) * s.size
	return s.data[start:min(start+s.size, len(s.data))]
}

func (s *sectors) next(number uint32) uint32 {
	if int64(number) >= int64(len(s.table)/4) {
		return none
	}
	return le.Uint32(s.table[int(number)*4:])
}

// chain returns up to size bytes from a chain of sectors, and reports whether it found that many.
func (s *sectors) chain(first uint32, size int) (content []byte, whole bool) {
	s.runs = s.runs[:0]
	found := 0
	previous := first
	for number := first; found < size; number = s.next(number) {
		sector := s.take(number)
		if sector == nil {
			break
		}
		sector = sector[:min(len(sector), size-found)]
		found += len(sector)
		if number == previous+1 {
			run := &s.runs[len(s.runs)-1]
			*run = (*run)[:len(*run)+len(sector)]
		} else {
			s.runs = append(s.runs, sector)
		}
		previous = number
	}
	if len(s.runs) == 1 { // Sectors that follow each other need no copy.
		return slices.Clip(s.runs[0]), found == size
	}
	return bytes.Join(s.runs, nil), found == size
}

// readFAT joins the sectors that the DIFAT lists (MS-CFB section 2.5), up to the first that is missing.
func readFAT(header []byte, s *sectors) []byte {
	var table []byte
	list := header[atDIFAT:]
	nextList := le.Uint32(header[atFirstDIFAT:])
	for {
		for ; len(list) >= 4; list = list[4:] {
			sector := s.take(le.Uint32(list))
			table = append(table, sector...)
			if len(sector) < s.size {
				return table
			}
		}
		sector := s.take(nextList)
		if len(sector) < s.size {
			return table
		}
		list = sector[:s.size-4]
		nextList = le.Uint32(sector[s.size-4:])
	}
}

type reader struct {
	sectors     *sectors
	miniSectors *sectors
	directory   []byte
	entries     []Entry
	visited     []bool
	file        File
}

func (r *reader) readDirectory() {
	count := len(r.directory) / entrySize
	r.entries = make([]Entry, count)
	r.visited = make([]bool, count)
	r.file.Root = &r.entries[0]
	r.visited[0] = true
	r.readEntry(0)
	r.readTree(0)
	if r.file.Damaged {
		r.readOrphans()
	}
	r.file.Entries = make([]*Entry, 0, count)
	for id, visited := range r.visited {
		if visited {
			r.file.Entries = append(r.file.Entries, &r.entries[id])
		}
	}
}

func (r *reader) record(id uint32) []byte {
	return r.directory[int(id)*entrySize:][:entrySize]
}

func (r *reader) isInUse(id uint32) bool {
	kind := r.record(id)[atType]
	return kind == typeStorage || kind == typeStream
}

// readTree reads everything below a storage. It does not recurse, since the tree can be as deep as the file is long.
func (r *reader) readTree(top uint32) {
	type link struct {
		parent *Entry
		id     uint32
	}
	pending := []link{{&r.entries[top], le.Uint32(r.record(top)[atChild:])}}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if next.id == none {
			continue
		}
		if int64(next.id) >= int64(len(r.entries)) || r.visited[next.id] || !r.isInUse(next.id) {
			r.file.Damaged = true
			continue
		}
		r.visited[next.id] = true
		entry := r.readEntry(next.id)
		next.parent.Children = append(next.parent.Children, entry)
		record := r.record(next.id)
		pending = append(pending, link{next.parent, le.Uint32(record[atRight:])}, link{next.parent, le.Uint32(record[atLeft:])})
		if entry.IsStorage {
			pending = append(pending, link{entry, le.Uint32(record[atChild:])})
		}
	}
}

// readOrphans reads the entries to which no link leads any more, storages first so that they keep their children.
func (r *reader) readOrphans() {
	r.file.Orphans = map[*Entry]bool{}
	for _, kind := range []byte{typeStorage, typeStream} {
		for id := range uint32(len(r.entries)) {
			if r.visited[id] || r.record(id)[atType] != kind {
				continue
			}
			r.visited[id] = true
			r.file.Orphans[r.readEntry(id)] = true
			if kind == typeStorage {
				r.readTree(id)
			}
		}
	}
}

func (r *reader) readEntry(id uint32) *Entry {
	record := r.record(id)
	entry := &r.entries[id]
	entry.Name = readName(record)
	entry.IsStorage = record[atType] != typeStream
	if entry.IsStorage {
		copy(entry.Class[:], record[atClass:])
		return entry
	}
	// Old writers leave rubbish in the high half of the size (MS-CFB section 2.6.3).
	size := int(min(le.Uint32(record[atSize:]), math.MaxInt32))
	source := r.sectors
	if size < miniCutoff {
		source = r.miniSectors
	}
	data, whole := source.chain(le.Uint32(record[atFirstSector:]), size)
	entry.Data = data
	if !whole {
		r.file.Damaged = true
	}
	return entry
}

func readName(record []byte) string {
	name := make([]byte, 0, 96)
	for at := 0; at < atNameLength; at += 2 {
		unit := rune(le.Uint16(record[at:]))
		if unit == 0 {
			break
		}
		if utf16.IsSurrogate(unit) {
			at += 2
			unit = utf16.DecodeRune(unit, rune(le.Uint16(record[at:])))
		}
		name = utf8.AppendRune(name, unit)
	}
	return string(name)
}
