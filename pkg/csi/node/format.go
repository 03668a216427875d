package node

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
)

const (
	chunkSize = 1 << 20
	// tracesEnd lies behind ext4's first spare superblock. XFS has its UUID in every block of metadata.
	tracesEnd = 129 * chunkSize
)

// formatOptions give the file system the disk's serial as its UUID, by which checkEmpty knows its remains.
func formatOptions(d disk, fsType string) []string {
	id, err := uuid.Parse(d.serial)
	switch {
	case err != nil:
		return nil
	case fsType == call.XFS:
		return []string{"-m", "uuid=" + id.String()}
	}
	return []string{"-U", id.String()}
}

// checkEmpty decides on a disk on which blkid knows nothing. That may be raw data, or a file system whose superblock is damaged.
//
// Encrypted and thick storage hand out new disks that are not zeroed. So a disk that was made blank, and can hold nothing but our
// file system, is searched for the traces of that. Any other must be all zeros.
func (s *Server) checkEmpty(ctx context.Context, d disk, wasMadeBlank bool) error {
	zeros := make([]byte, chunkSize)
	end, holdsData := int64(math.MaxInt64), func(chunk []byte) bool { return !bytes.Equal(chunk, zeros[:len(chunk)]) }
	if id, err := uuid.Parse(d.serial); err == nil && wasMadeBlank {
		end, holdsData = tracesEnd, func(chunk []byte) bool { return bytes.Contains(chunk, id[:]) }
	}
	device, err := os.Open(d.path)
	if err != nil {
		return err
	}
	defer func() { _ = device.Close() }()
	var offset int64
	if earlier, found := s.emptyUpTo.LoadAndDelete(d.serial); found && time.Since(earlier.(progress).at) < progressLifetime {
		offset = earlier.(progress).offset
	}
	for chunk := make([]byte, chunkSize); offset < end; offset += chunkSize {
		count, err := device.ReadAt(chunk, offset)
		switch {
		case holdsData(chunk[:count]):
			return status.Errorf(codes.FailedPrecondition, "the disk %s has no file system that can be mounted, but holds data, and is left as it is; "+
				"use it with volumeMode Block, to read it or to repair its file system", d.path)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case ctx.Err() != nil:
			s.emptyUpTo.Store(d.serial, progress{offset: offset + chunkSize, at: time.Now()})
			return status.Errorf(codes.DeadlineExceeded, "the disk %s is formatted once all of it is seen to be empty; %d MiB are", d.path, offset/chunkSize+1)
		}
	}
	return nil
}

// progress is how far a search has got, and when.
type progress struct {
	offset int64
	at     time.Time
}

// progressLifetime is above the kubelet's longest pause between two calls. Later, the disk may have been written elsewhere.
const progressLifetime = 3 * time.Minute
