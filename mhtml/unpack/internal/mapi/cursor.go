package mapi

// cursor reads little-endian values in turn. Past the end it gives zeros and sets short.
type cursor struct {
	rest  []byte
	short bool
}

// take returns the next bytes, or as many of them as there are.
func (c *cursor) take(count uint32) []byte {
	size := len(c.rest)
	if int64(count) > int64(size) {
		c.short = true
	} else {
		size = int(count)
	}
	taken := c.rest[:size:size]
	c.rest = c.rest[size:]
	return taken
}

// takePadded is take for a value that is padded to a multiple of four bytes. The last may lack its padding.
func (c *cursor) takePadded(count uint32) []byte {
	taken := c.take(count)
	padding := int(-count % 4)
	c.rest = c.rest[min(padding, len(c.rest)):]
	return taken
}

func (c *cursor) uint16() uint16 {
	var value [2]byte
	copy(value[:], c.take(2))
	return le.Uint16(value[:])
}

func (c *cursor) uint32() uint32 {
	var value [4]byte
	copy(value[:], c.take(4))
	return le.Uint32(value[:])
}
