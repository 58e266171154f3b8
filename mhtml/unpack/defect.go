package unpack

import "github.com/relink/relink/mhtml"

// The kinds of damage that this package reads past.
const (
	DamagedMSG        mhtml.DefectKind = "a damaged Outlook .msg, which is kept as a file"
	DamagedTNEF       mhtml.DefectKind = "a damaged winmail.dat, which is kept as a file"
	DamagedWebArchive mhtml.DefectKind = "a damaged Safari web archive, which is kept as a file"
	DamagedSignedData mhtml.DefectKind = "damaged S/MIME signed data, which is kept as a file"
	DamagedAppleFile  mhtml.DefectKind = "a damaged AppleSingle or AppleDouble part, which is kept as a file"
	DamagedUUEncode   mhtml.DefectKind = "a uuencoded file with no end, which is also kept as it was encoded"
	DamagedGzip       mhtml.DefectKind = "gzip data that is damaged or cut off"
	WrongByteCount    mhtml.DefectKind = "the first line of an .emlx file gives a wrong length"
	MissingAttachment mhtml.DefectKind = "an attachment of a .partial.emlx file cannot be read from the Attachments folder"
)
