package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Descriptor returns the security descriptor, as SDDL text, of an object that this
// user and the system alone can open. It inherits nothing from its parent.
func Descriptor() (string, error) { return descriptor(false) }

// Owns reports whether this user owns the object of an open handle, as they do
// one that was made with [Descriptor].
func Owns(handle uintptr) bool {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return false
	}
	sd, err := windows.GetSecurityInfo(windows.Handle(handle), windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := sd.Owner()
	return err == nil && owner != nil && owner.Equals(user.User.Sid)
}

func descriptor(dir bool) (string, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return "", err
	}
	inherit := ""
	if dir {
		inherit = "OICI" // by the files and directories in it
	}
	allow := func(who string) string { return "(A;" + inherit + ";FA;;;" + who + ")" }
	me := user.User.Sid.String()
	return "O:" + me + "D:P" + allow(me) + allow("SY"), nil
}

// withSecurity calls f with path and a private descriptor in the forms that Windows
// takes. Its error names op and path, as the os package's do.
func withSecurity(op, path string, dir bool, f func(*uint16, *windows.SecurityAttributes) error) (err error) {
	defer func() {
		if err != nil {
			err = &fs.PathError{Op: op, Path: path, Err: err}
		}
	}()
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	text, err := descriptor(dir)
	if err != nil {
		return err
	}
	sd, err := windows.SecurityDescriptorFromString(text)
	if err != nil {
		return err
	}
	return f(name, &windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: sd})
}

func create(path string) (f *os.File, err error) {
	err = withSecurity("open", path, false, func(name *uint16, sa *windows.SecurityAttributes) error {
		h, err := windows.CreateFile(name, windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES,
			windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE, sa, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
		if err == nil {
			f = os.NewFile(uintptr(h), path)
		}
		return err
	})
	return f, err
}

func mkdirAll(dir string) error {
	if isDir(dir) {
		return nil
	}
	dir = filepath.Clean(dir)
	if parent := filepath.Dir(dir); parent != dir {
		if err := mkdirAll(parent); err != nil {
			return err
		}
	}
	err := withSecurity("mkdir", dir, true, windows.CreateDirectory)
	if errors.Is(err, fs.ErrExist) && isDir(dir) {
		return nil // another process was quicker
	}
	return err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func restrict(path string, dir bool) error {
	return withSecurity("restrict", path, dir, func(_ *uint16, sa *windows.SecurityAttributes) error {
		list, _, err := sa.SecurityDescriptor.DACL()
		if err != nil {
			return err
		}
		err = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
			windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, windows.ERROR_INVALID_FUNCTION) {
			return nil // the file system keeps no such lists
		}
		return err
	})
}
