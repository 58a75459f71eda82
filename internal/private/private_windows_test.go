package private_test

import (
	"regexp"
	"testing"

	"golang.org/x/sys/windows"
)

// share lets everyone open path.
func share(t *testing.T, path string) {
	t.Helper()
	sd, err := windows.SecurityDescriptorFromString("D:(A;OICI;FA;;;WD)")
	must(t, err)
	list, _, err := sd.DACL()
	must(t, err)
	must(t, windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, list, nil))
}

// isPrivate reports whether the list of path names only this user and the system.
func isPrivate(t *testing.T, path string) bool {
	t.Helper()
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	must(t, err)
	sd, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	must(t, err)
	entries := regexp.MustCompile(`;([^;)]+)\)`).FindAllStringSubmatch(sd.String(), -1)
	for _, entry := range entries {
		who, err := windows.StringToSid(entry[1])
		must(t, err)
		if !who.Equals(user.User.Sid) && !who.IsWellKnown(windows.WinLocalSystemSid) {
			return false
		}
	}
	return len(entries) > 0
}
