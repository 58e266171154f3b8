//go:build !unix

package mailbox

// lockInKernel has nothing to do on Windows, where a file that another program holds open cannot be replaced.
func lockInKernel(string) (release func(), err error) { return func() {}, nil }
