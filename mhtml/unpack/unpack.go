package unpack

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack/internal/budget"
)

// ErrPST is the error for an Outlook .pst or .ost file. It wraps [mhtml.ErrNotMIME].
var ErrPST error = notMailError("it is an Outlook .pst, a whole mailbox; " +
	"convert it with `mkdir mail && readpst -e -o mail FILE.pst` from libpst, then give relink that folder")

// notMailError says what a file is, if it is no message.
type notMailError string

func (e notMailError) Error() string { return mhtml.ErrNotMIME.Error() + ": " + string(e) }

func (e notMailError) Unwrap() error { return mhtml.ErrNotMIME }

// ReadFile is [Parse] for a file. It also finds the attachments that Apple Mail keeps beside a .partial.emlx.
func ReadFile(path string, opts *mhtml.Options) (*mhtml.Message, error) {
	data, err := readWithinLimit(path, opts)
	if err != nil {
		return nil, err
	}
	return parse(data, path, opts)
}

// readWithinLimit refuses a .pst, or a file past the size limit, without reading it.
func readWithinLimit(path string, opts *mhtml.Options) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	head, err := io.ReadAll(io.LimitReader(file, HeadSize))
	if err != nil {
		return nil, err
	}
	if Detect(head) == PST {
		return nil, ErrPST
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	limits := opts.WithDefaults(0)
	limits.MaxOutput = limits.MaxSize // Input is no expansion.
	b := budget.New(limits)
	if err := b.CheckSize(info.Size()); err != nil {
		return nil, err
	}
	return b.ReadAll(head, file, info.Size())
}

// Parse is [mhtml.Parse] for a message in any [Format], followed by [Open].
func Parse(data []byte, opts *mhtml.Options) (*mhtml.Message, error) {
	return parse(data, "", opts)
}

func parse(data []byte, path string, opts *mhtml.Options) (*mhtml.Message, error) {
	file, err := Convert(data, path, opts)
	if err != nil {
		return nil, err
	}
	msg, err := file.Parse(opts)
	if err != nil {
		return nil, err
	}
	return Open(msg)
}

// File is a file that has been converted to MIME.
type File struct {
	// Format is what the file was. Of several layers, as in a gzipped .msg, it is the innermost.
	Format Format
	// Data is the MIME, and may share the input's memory. Where the input was an
	// mbox in gzip, in UTF-16 or with CR line ends, it is that mbox.
	Data    []byte
	Defects []mhtml.DefectKind
}

// Parse parses the MIME, and adds the defects of the conversion. It opens no container within the message.
func (f *File) Parse(opts *mhtml.Options) (*mhtml.Message, error) {
	msg, err := mhtml.Parse(f.Data, opts)
	if err != nil || len(f.Defects) == 0 {
		return msg, err
	}
	return msg.Substitute(mhtml.Substitution{Part: msg.Top(), Defects: f.Defects})
}

// Convert returns a file's content as MIME. The same file always gives the same
// bytes. What is MIME already, or in no known format, is returned as it is.
//
// The path may be empty. It leads to the attachments of a .partial.emlx, and names the original where that is kept.
func Convert(data []byte, path string, opts *mhtml.Options) (*File, error) {
	file := &File{Data: data}
	format := Detect(data)
	switch format {
	case MIME:
		return file, nil
	case PST:
		return nil, ErrPST
	}
	j := newJob(opts.WithDefaults(len(data)))
	if err := j.budget.CheckSize(int64(len(data))); err != nil {
		return nil, err
	}
	for layers := 1; format != MIME; layers++ {
		if err := j.budget.CheckDepth(layers); err != nil {
			return nil, err
		}
		converted, err := j.convert(format, file.Data, path)
		if err != nil {
			return nil, err
		}
		file.Format = format
		file.Data = converted
		format = Detect(converted)
	}
	file.Defects = j.defects
	return file, nil
}

// job is the work on one file or message.
type job struct {
	options mhtml.Options
	budget  *budget.Budget
	defects []mhtml.DefectKind
}

func newJob(options mhtml.Options) *job {
	return &job{options: options, budget: budget.New(options)}
}

func (j *job) note(defect mhtml.DefectKind) {
	if !slices.Contains(j.defects, defect) {
		j.defects = append(j.defects, defect)
	}
}

// convert takes off one layer.
func (j *job) convert(format Format, data []byte, path string) ([]byte, error) {
	name := ""
	if path != "" && path != "-" {
		name = filepath.Base(path)
	}
	switch format {
	case MSG:
		return j.convertOutlook(&msgFormat, data, cmp.Or(name, "message.msg"))
	case TNEF:
		return j.convertOutlook(&tnefFormat, data, cmp.Or(name, "winmail.dat"))
	case WebArchive:
		return j.convertWebArchive(data, cmp.Or(name, "page.webarchive"))
	case EMLX:
		return j.convertEMLX(data, path)
	case Gzip:
		return j.gunzip(data)
	case UTF16:
		return j.convertUTF16(data)
	case CR:
		return j.convertLineEnds(data)
	case PST:
		return nil, ErrPST
	}
	return nil, fmt.Errorf("unknown format %q", format)
}
