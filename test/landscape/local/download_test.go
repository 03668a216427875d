package local

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestDownloadVerifiesChecksums(t *testing.T) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	require.NoError(t, packed.AddFS(fstest.MapFS{etcdArchiveName + "/etcd": {Data: []byte("etcd"), Mode: 0o700}}))
	require.NoError(t, errors.Join(packed.Close(), zipped.Close()))

	files := fstest.MapFS{
		etcdArchiveName + ".tar.gz": {Data: archive.Bytes()},
		"SHA256SUMS":                {Data: fmt.Appendf(nil, "%x  %s.tar.gz\n", sha256.Sum256(archive.Bytes()), etcdArchiveName)},
	}
	for _, name := range kubernetesPrograms {
		files[name] = &fstest.MapFile{Data: []byte(name)}
		files[name+".sha256"] = &fstest.MapFile{Data: fmt.Appendf(nil, "%x", sha256.Sum256([]byte(name)))}
	}
	download := func(prefix string) error {
		server := httptest.NewServer(http.FileServerFS(files))
		defer server.Close()
		return releases{kubernetes: server.URL, etcd: server.URL}.download(t.Context(), prefix)
	}

	prefix := t.TempDir()
	require.NoError(t, download(prefix))
	require.NoError(t, checkComplete(filepath.Join(prefix, "bin")))

	files["kubectl"].Data = []byte("damaged")
	require.ErrorContains(t, download(t.TempDir()), "kubectl has the checksum")
}
