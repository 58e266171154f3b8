package mailbox

import (
	"cmp"
	"io"
	"io/fs"
	"iter"
	"os"
	"sync"

	"github.com/relink/relink/mhtml"
)

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

// InputOptions adjusts [Open]. A nil *InputOptions means the defaults.
type InputOptions struct {
	// Shard picks files by their path below the input, Maildir messages by their
	// unique name, and, where one mbox is the whole input, its messages by position.
	Shard Shard
	// MaxSize refuses larger messages unread. Zero means [mhtml.DefaultMaxSize].
	MaxSize int64
	// Limits bounds the unpacking of gzip, UTF-16 and CR line ends. Nil means the defaults.
	Limits *mhtml.Options
	// Stdin is what the path "-" reads. Nil means os.Stdin.
	Stdin io.Reader
}

// Input is a set of files and folders that hold messages. Content decides what
// each one is, not its name.
type Input struct {
	paths []string
	opts  InputOptions

	privacy privacy // for outputs that may go anywhere

	outputFolder fs.FileInfo // set if it lies within the input, of which it is no part
	mirror       *mirrorSink // if set, it is given what is no message, such as a Maildir's own files
	toFiles      *filesSink  // if set, it knows the name of each output
	inPlace      bool        // its files are to be changed in place
}

// Open returns the input at the given paths. A path that cannot be read gives an error in [Input.Messages].
func Open(paths []string, opts *InputOptions) *Input {
	in := &Input{paths: paths}
	if opts != nil {
		in.opts = *opts
	}
	in.opts.MaxSize = cmp.Or(in.opts.MaxSize, mhtml.DefaultMaxSize)
	if in.opts.Stdin == nil {
		in.opts.Stdin = os.Stdin
	}
	in.privacy.stdin = sync.OnceValue(in.stdinInfo)
	return in
}

// IsOneFile reports whether the input is a single file or stream: a message or an mbox.
func (in *Input) IsOneFile() bool { return len(in.paths) == 1 && !isFolder(in.paths[0]) }

func isFolder(path string) bool {
	if path == stdinPath {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Messages yields whole messages in a stable order. For a message, file or folder
// that cannot be read it yields the error, with a message that has no Data, and goes on.
func (in *Input) Messages() iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		for f, err := range in.files() {
			if err == nil && f.role == mailFile {
				if !in.read(f, yield) {
					return
				}
				continue
			}
			if err == nil && in.mirror != nil {
				err = in.mirror.copyOther(f)
			}
			if err != nil && !yield(f.failure(err)) {
				return
			}
		}
	}
}

// Size adds up the sizes of the input's files, for a progress bar. A stream counts 0.
func (in *Input) Size() int64 {
	var total int64
	for f, err := range in.files() {
		if err != nil || f.role != mailFile {
			continue
		}
		info, err := os.Stat(f.path)
		if err == nil && info.Mode().IsRegular() {
			total += info.Size()
		}
	}
	if in.IsOneFile() && in.opts.Shard.Count > 1 {
		total /= int64(in.opts.Shard.Count)
	}
	return total
}
