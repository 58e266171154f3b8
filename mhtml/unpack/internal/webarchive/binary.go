package webarchive

import (
	"encoding/binary"
	"slices"

	"github.com/relink/relink/mhtml/unpack/internal/budget"
)

// A binary property list is a signature, objects, a table of their offsets, and a trailer.
// Arrays and dictionaries refer to objects by their place in the table.
const (
	signatureSize = 8
	trailerSize   = 32
)

// The kinds of object, from the upper half of the first byte.
const (
	kindBoolean    = 0x0
	kindInteger    = 0x1
	kindReal       = 0x2
	kindDate       = 0x3
	kindData       = 0x4
	kindASCII      = 0x5
	kindUTF16      = 0x6
	kindUID        = 0x8
	kindArray      = 0xA
	kindDictionary = 0xD
)

type binaryList struct {
	objects       []byte // with the signature, from which offsets count
	table         []byte
	offsetSize    int
	referenceSize int
	top           uint64
}

// checkBinary holds a binary property list to the limits, which the library does not: objects
// that share objects can stand for any amount. It mends a list that has lost its end.
func checkBinary(data []byte, b *budget.Budget) (checked []byte, damaged bool, err error) {
	list, whole := readTrailer(data)
	if !whole {
		data, err = mend(data, b)
		if err != nil {
			return nil, false, err
		}
		list, _ = readTrailer(data)
	}
	const memoryPerTableRow = 16
	if err := b.Check(int64(len(list.table)/max(list.offsetSize, 1)) * memoryPerTableRow); err != nil {
		return nil, false, err
	}
	return data, !whole, list.check(list.top, b)
}

func readTrailer(data []byte) (list binaryList, ok bool) {
	if len(data) < signatureSize+trailerSize {
		return list, false
	}
	tableEnd := uint64(len(data) - trailerSize)
	trailer := data[tableEnd:]
	offsetSize := uint64(trailer[6])
	referenceSize := uint64(trailer[7])
	count := binary.BigEndian.Uint64(trailer[8:])
	tableStart := binary.BigEndian.Uint64(trailer[24:])
	if offsetSize < 1 || offsetSize > 8 || referenceSize < 1 || referenceSize > 8 ||
		count > tableEnd || tableStart > tableEnd || tableStart+count*offsetSize != tableEnd {
		return list, false
	}
	return binaryList{
		objects:       data[:tableStart],
		table:         data[tableStart:tableEnd],
		offsetSize:    int(offsetSize),
		referenceSize: int(referenceSize),
		top:           binary.BigEndian.Uint64(trailer[16:]),
	}, true
}

// check spends the size of an object and all below it, as often as each is referred to.
func (l *binaryList) check(index uint64, b *budget.Budget) error {
	if l.offsetSize == 0 || index >= uint64(len(l.table)/l.offsetSize) {
		return b.Spend(memoryOf(false))
	}
	offset := number(l.table[int(index)*l.offsetSize:][:l.offsetSize])
	o, _ := readObject(l.objects[min(offset, uint64(len(l.objects))):], l.referenceSize)
	if err := b.Spend(memoryOf(o.kind == kindDictionary) + int64(len(o.content))); err != nil {
		return err
	}
	if !o.hasReferences() {
		return nil
	}
	if err := b.Enter(); err != nil {
		return err
	}
	defer b.Leave()
	for reference := range slices.Chunk(o.content, l.referenceSize) {
		if err := l.check(number(reference), b); err != nil {
			return err
		}
	}
	return nil
}

type object struct {
	kind    byte
	content []byte
	size    int // with what comes before the content
}

func (o object) hasReferences() bool { return o.kind == kindArray || o.kind == kindDictionary }

// readObject reads the object at the start of data, and reports whether it is whole.
func readObject(data []byte, referenceSize int) (o object, whole bool) {
	if len(data) == 0 {
		return o, false
	}
	o.kind = data[0] >> 4
	count := uint64(data[0] & 0xF)
	start := 1
	unit := 1
	isCounted := false
	switch o.kind {
	case kindBoolean:
		count = 0
	case kindInteger, kindReal, kindDate:
		count = 1 << count
	case kindUID:
		count++
	case kindData, kindASCII:
		isCounted = true
	case kindUTF16:
		isCounted = true
		unit = 2
	case kindArray:
		isCounted = true
		unit = referenceSize
	case kindDictionary:
		isCounted = true
		unit = 2 * referenceSize
	default:
		return o, false
	}
	if isCounted && count == 0xF && len(data) > 1 { // A larger count follows as an integer.
		start = min(2+1<<(data[1]&0xF), len(data))
		count = number(data[2:start])
	}
	available := uint64((len(data) - start) / unit)
	o.size = start + int(min(count, available))*unit
	o.content = data[start:o.size]
	return o, count <= available
}

func number(bigEndian []byte) uint64 {
	var value uint64
	for _, c := range bigEndian {
		value = value<<8 | uint64(c)
	}
	return value
}

// mend gives a list that was cut off a new table and trailer. Safari writes the
// objects in the order of the table, with the top one first.
func mend(data []byte, b *budget.Budget) ([]byte, error) {
	if len(data) < signatureSize+2 {
		return nil, nil
	}
	// The first reference is to object 1, so a zero is the upper half of a longer one.
	referenceSize := 1
	if data[signatureSize+1] == 0 {
		referenceSize = 2
	}
	const offsetSize = 8
	tableSize := offsetSize << (8 * referenceSize)
	if err := b.Spend(int64(tableSize)); err != nil {
		return nil, err
	}
	mended := slices.Clone(data[:signatureSize])
	table := make([]byte, 0, tableSize)
	for rest := data[signatureSize:]; len(table) < tableSize; {
		o, whole := readObject(rest, referenceSize)
		if whole || o.kind == kindData {
			table = binary.BigEndian.AppendUint64(table, uint64(len(mended)))
		}
		if !whole {
			mended = appendData(mended, o.content) // Half a page is better than none.
			break
		}
		mended = append(mended, rest[:o.size]...)
		rest = rest[o.size:]
	}
	// Each lost object becomes an empty string, which can also stand for a key.
	for len(table) < tableSize {
		table = binary.BigEndian.AppendUint64(table, uint64(len(mended)))
	}
	mended = append(mended, kindASCII<<4)

	trailer := make([]byte, trailerSize)
	trailer[6] = offsetSize
	trailer[7] = byte(referenceSize)
	binary.BigEndian.PutUint64(trailer[8:], uint64(tableSize/offsetSize))
	binary.BigEndian.PutUint64(trailer[24:], uint64(len(mended)))
	return slices.Concat(mended, table, trailer), nil
}

// appendData writes a data object, with its size as an integer of eight bytes.
func appendData(out, content []byte) []byte {
	out = append(out, kindData<<4|0xF, kindInteger<<4|3)
	out = binary.BigEndian.AppendUint64(out, uint64(len(content)))
	return append(out, content...)
}
