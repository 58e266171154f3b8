package mapi

// ID identifies a property. The names are those of MS-OXPROPS, without "PidTag".
type ID uint16

// The properties of a message.
const (
	Importance                   ID = 0x0017
	MessageClass                 ID = 0x001A
	Subject                      ID = 0x0037
	ClientSubmitTime             ID = 0x0039
	SubjectPrefix                ID = 0x003D
	SentRepresentingEntryID      ID = 0x0041
	SentRepresentingName         ID = 0x0042
	ReplyRecipientEntries        ID = 0x004F
	SentRepresentingEmailAddress ID = 0x0065
	ConversationTopic            ID = 0x0070
	ConversationIndex            ID = 0x0071
	TransportMessageHeaders      ID = 0x007D
	TNEFCorrelationKey           ID = 0x007F
	SenderEntryID                ID = 0x0C19
	SenderName                   ID = 0x0C1A
	SenderEmailAddress           ID = 0x0C1F
	DisplayBcc                   ID = 0x0E02
	DisplayCc                    ID = 0x0E03
	DisplayTo                    ID = 0x0E04
	MessageDeliveryTime          ID = 0x0E06
	NormalizedSubject            ID = 0x0E1D
	Body                         ID = 0x1000
	RTFCompressed                ID = 0x1009
	HTML                         ID = 0x1013
	InternetMessageID            ID = 0x1035
	InternetReferences           ID = 0x1039
	InReplyToID                  ID = 0x1042
	CreationTime                 ID = 0x3007
	InternetCodepage             ID = 0x3FDE
	MessageLocaleID              ID = 0x3FF1
	MessageCodepage              ID = 0x3FFD
	SenderSMTPAddress            ID = 0x5D01
	SentRepresentingSMTPAddress  ID = 0x5D02
)

// The properties of a recipient. An attachment has a DisplayName too.
const (
	RecipientType ID = 0x0C15
	EntryID       ID = 0x0FFF
	DisplayName   ID = 0x3001
	EmailAddress  ID = 0x3003
	SMTPAddress   ID = 0x39FE
)

// The properties of an attachment.
const (
	AttachData            ID = 0x3701
	AttachEncoding        ID = 0x3702
	AttachExtension       ID = 0x3703
	AttachFilename        ID = 0x3704
	AttachMethod          ID = 0x3705
	AttachLongFilename    ID = 0x3707
	AttachPathname        ID = 0x3708
	AttachLongPathname    ID = 0x370D
	AttachMIMETag         ID = 0x370E
	AttachContentID       ID = 0x3712
	AttachContentLocation ID = 0x3713
)

// The values of [RecipientType].
const (
	RecipientTo  = 1
	RecipientCc  = 2
	RecipientBcc = 3
)

// Type is the type of a property's value (MS-OXCDATA section 2.11.1).
type Type uint16

// The types.
const (
	TypeInteger16    Type = 0x0002
	TypeInteger32    Type = 0x0003
	TypeFloating32   Type = 0x0004
	TypeFloating64   Type = 0x0005
	TypeCurrency     Type = 0x0006
	TypeFloatingTime Type = 0x0007
	TypeErrorCode    Type = 0x000A
	TypeBoolean      Type = 0x000B
	TypeObject       Type = 0x000D
	TypeInteger64    Type = 0x0014
	TypeString8      Type = 0x001E
	TypeString       Type = 0x001F
	TypeTime         Type = 0x0040
	TypeGUID         Type = 0x0048
	TypeBinary       Type = 0x0102

	typeNull     Type = 0x0001
	multipleFlag Type = 0x1000
)

// firstNamedID begins the properties whose IDs differ from file to file. None of them is read.
const firstNamedID ID = 0x8000
