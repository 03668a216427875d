package charts

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
)

// Pack returns the archive of a chart in a file system, such as FS. Embedded files have no times, so equal charts give equal bytes.
func Pack(files fs.FS, chart string) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	err := fs.WalkDir(files, chart, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		if err := errors.Join(err,
			packed.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(content))})); err != nil {
			return err
		}
		_, err = packed.Write(content)
		return err
	})
	err = errors.Join(err, packed.Close(), zipped.Close())
	return archive.Bytes(), err
}
