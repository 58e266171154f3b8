package buffered_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/relink/relink/mhtml/internal/buffered"
)

var errFull = errors.New("the disk is full")

// disk records each write, and has room for so many bytes.
type disk struct {
	room   int
	writes []string
}

func (d *disk) Write(text []byte) (int, error) {
	taken := min(len(text), d.room)
	d.room -= taken
	d.writes = append(d.writes, string(text[:taken]))
	if taken < len(text) {
		return taken, errFull
	}
	return taken, nil
}

func writePieces(w io.Writer) (int64, error) {
	return io.Copy(w, io.MultiReader(strings.NewReader("one "), strings.NewReader("two")))
}

func TestWriteJoinsPiecesAndCountsWhatArrived(t *testing.T) {
	// The failure comes first, so that what it leaves in the buffer would show in the next case.
	cases := []struct {
		room    int
		want    string
		wantErr error
	}{
		{room: 5, want: "one t", wantErr: errFull},
		{room: 100, want: "one two"},
	}
	for _, c := range cases {
		file := &disk{room: c.room}
		written, err := buffered.Write(file, writePieces)
		if !errors.Is(err, c.wantErr) {
			t.Errorf("room for %d: error %v, want %v", c.room, err, c.wantErr)
		}
		if written != int64(len(c.want)) {
			t.Errorf("room for %d: counted %d bytes, want %d", c.room, written, len(c.want))
		}
		if !slices.Equal(file.writes, []string{c.want}) {
			t.Errorf("room for %d: writes %q, want one of %q", c.room, file.writes, c.want)
		}
	}
}
