package dataurl

import "strconv"

// Shared numbers, from 1, an image that a page uses too often to repeat, and so holds once in a style rule.
type Shared int

// MaxProperty keeps a URL below the 2 MiB that browsers allow a custom property.
const MaxProperty = 2_000_000

func (n Shared) name() string { return "relink-" + strconv.Itoa(int(n)) }

// Property is the custom property that holds the image.
func (n Shared) Property() string { return "--" + n.name() }

// Variable stands for the image in CSS.
func (n Shared) Variable() string { return "var(" + n.Property() + ")" }

// Attribute can mark an element that has the image as its background.
func (n Shared) Attribute() string { return "data-" + n.name() }

// Mark ends [Shared.StandIn], so that a selector can find that.
func (n Shared) Mark() string { return "#" + n.name() }

// StandIn is the URL of a blank image, for a place that cannot take a variable.
func (n Shared) StandIn() string {
	return "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==" + n.Mark()
}

// ImageRule opens the rule that makes an <img> with the stand-in show the real image, which follows.
func (n Shared) ImageRule() string { return `img[src$="` + n.Mark() + `"]{content:` }
