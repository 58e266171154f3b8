package sanitize

import (
	"strings"
	"sync"
)

// The names of SVG, in their own spelling. None of them runs code, and none
// loads anything but through href or a url() in CSS.
const (
	svgPictureElements = `a circle clipPath defs ellipse feBlend feColorMatrix feComponentTransfer feComposite
		feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG
		feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset fePointLight feSpecularLighting
		feSpotLight feTile feTurbulence filter g image line linearGradient marker mask path pattern polygon polyline
		radialGradient rect stop svg switch symbol text textPath tspan use `

	// svgAnimationElements change the attribute that their attributeName names.
	svgAnimationElements = "animate animateMotion animateTransform set "

	// svgPlainAttributes hold numbers, keywords and names.
	svgPlainAttributes = `amplitude azimuth baseFrequency baseProfile bias clipPathUnits cx cy d diffuseConstant divisor
		dx dy edgeMode elevation exponent filterUnits focusable fr fx fy gradientTransform gradientUnits height in in2
		intercept k1 k2 k3 k4 kernelMatrix kernelUnitLength lengthAdjust limitingConeAngle markerHeight markerUnits
		markerWidth maskContentUnits maskUnits method mode numOctaves offset operator order orient pathLength
		patternContentUnits patternTransform patternUnits points pointsAtX pointsAtY pointsAtZ preserveAlpha
		preserveAspectRatio primitiveUnits r radius refX refY requiredExtensions requiredFeatures result rotate rx ry
		scale seed side slope spacing specularConstant specularExponent spreadMethod startOffset stdDeviation stitchTiles
		surfaceScale systemLanguage tableValues targetX targetY textLength transform type version viewBox width x x1 x2
		xChannelSelector xml:lang xml:space y y1 y2 yChannelSelector z `

	// svgPresentationAttributes hold the value of the CSS property of the same name.
	svgPresentationAttributes = `alignment-baseline baseline-shift clip clip-path clip-rule color color-interpolation
		color-interpolation-filters color-rendering cursor direction display dominant-baseline enable-background fill
		fill-opacity fill-rule filter flood-color flood-opacity font-family font-size font-size-adjust font-stretch
		font-style font-variant font-weight image-rendering letter-spacing lighting-color marker-end marker-mid
		marker-start mask mask-type opacity overflow paint-order pointer-events shape-rendering stop-color stop-opacity
		stroke stroke-dasharray stroke-dashoffset stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity
		stroke-width text-anchor text-decoration text-rendering transform-origin unicode-bidi vector-effect visibility
		word-spacing writing-mode `

	svgTimingAttributes = `accumulate additive begin calcMode dur end keyPoints keySplines keyTimes max min path
		repeatCount repeatDur restart `

	// svgAnimationValues hold what an animation gives to its attribute. A colour matrix has "values" too.
	svgAnimationValues = "by from to values "
)

// spellings returns some names by their lower case, in which an HTML parser reports them.
func spellings(names string) map[string]string {
	all := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		all[strings.ToLower(name)] = name
	}
	return all
}

var (
	inlineSVGElements   = sync.OnceValue(func() map[string]string { return spellings(svgPictureElements) })
	inlineSVGAttributes = sync.OnceValue(func() map[string]string {
		return spellings(svgPlainAttributes + svgPresentationAttributes + "values")
	})
)

// takesSVGImage reports whether an SVG element's href is that of a picture, as opposed to another element.
func takesSVGImage(element string) bool {
	return strings.EqualFold(element, "image") || strings.EqualFold(element, "feImage")
}
