package rpc

import (
	"net/url"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

var drivePrefix = regexp.MustCompile(`^/?[A-Za-z]:(/|$)`)

// pathOf returns the file that a file: URI names.
func pathOf(uri string) (string, error) {
	path, err := slashPathOf(uri, runtime.GOOS == "windows")
	return filepath.Clean(filepath.FromSlash(path)), err
}

func slashPathOf(uri string, windows bool) (string, error) {
	const scheme = "file:"
	if len(uri) < len(scheme) || !strings.EqualFold(uri[:len(scheme)], scheme) {
		return "", invalidParams("uri must be a file: URI, not %q", uri)
	}
	// Not url.Parse: it refuses an escaped drive letter after two slashes.
	path, err := url.PathUnescape(uri[len(scheme):])
	if err != nil {
		return "", invalidParams("cannot read the uri %q: %v", uri, err)
	}
	if rest, hasHost := strings.CutPrefix(path, "//"); hasHost {
		switch host, _, _ := strings.Cut(rest, "/"); {
		case host == "" || strings.EqualFold(host, "localhost"):
			path = rest[len(host):]
		case !windows:
			return "", invalidParams("the uri %q is on another machine", uri)
		case drivePrefix.MatchString(rest):
			path = rest
		}
	}
	if windows && drivePrefix.MatchString(path) {
		path = strings.TrimPrefix(path, "/")
		return strings.ToUpper(path[:1]) + path[1:], nil
	}
	if !strings.HasPrefix(path, "/") {
		return "", invalidParams("the uri %q has no absolute path", uri)
	}
	return path, nil
}
