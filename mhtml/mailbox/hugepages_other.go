//go:build !linux

package mailbox

func adviseHugePages([]byte) {}
