package rtf

// textOf returns the text that a control word stands for, or "".
func textOf(word []byte, inHTML bool) string {
	switch string(word) {
	case "par", "line", "row", "sect", "page", "\r", "\n":
		return "\r\n"
	case "tab", "cell", "nestcell":
		return "\t"
	case "lquote":
		return "‘"
	case "rquote":
		return "’"
	case "ldblquote":
		return "“"
	case "rdblquote":
		return "”"
	case "bullet":
		return "•"
	case "endash":
		return "–"
	case "emdash":
		return "—"
	case "enspace", "emspace", "qmspace":
		return " "
	case "~":
		return "\u00a0"
	case "-":
		return "\u00ad"
	case "_":
		if inHTML { // MS-OXRTFEX gives it the meaning of a soft hyphen.
			return "\u00ad"
		}
		return "\u2011"
	}
	return ""
}

// codePageOfFont returns the code page for a font's \fcharset, or 0 if the document's applies.
func codePageOfFont(fontCharset int) int { return fontCodePages[byte(fontCharset)] }

var fontCodePages = [256]int{
	0:  1252,
	2:  1252, // a symbol font, whose bytes select glyphs
	77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
	177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850,
}
