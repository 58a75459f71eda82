// Package esdbtest gives tests an EventStoreDB server, or a stand-in for one.
//
// The stand-in serves Append and Read of the streams protocol over real gRPC:
// expected revisions, idempotent appends, the size limit, truncate-before, reads
// in both directions and subscriptions to one stream. It was written from the
// protocol's definitions, and has no replication, TLS, users or disk.
package esdbtest

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	api "github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const maxAppendBytes = 1 << 20

// URL returns VERATOWN_TEST_ESDB_URL, which should name a single node on loopback
// with tls=false, or else the URL of a stand-in that lasts as long as t. A real
// server keeps what tests write, so each should use a town of its own.
func URL(t testing.TB) string {
	t.Helper()
	if address := os.Getenv("VERATOWN_TEST_ESDB_URL"); address != "" {
		return address
	}
	return serve(t)
}

// Follower returns the URL of a node that has replicated nothing yet. It refers
// calls that require the leader to the node at leaderURL, and serves the others.
func Follower(t testing.TB, leaderURL string) string {
	t.Helper()
	leader, err := url.Parse(leaderURL)
	if err != nil {
		t.Fatal(err)
	}
	return serve(t, grpc.StreamInterceptor(func(server any, call grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
		if !slices.Contains(metadata.ValueFromIncomingContext(call.Context(), "requires-leader"), "true") {
			return handle(server, call)
		}
		call.SetTrailer(metadata.Pairs("exception", "not-leader", "leader-endpoint-host", leader.Hostname(), "leader-endpoint-port", leader.Port()))
		return status.Error(codes.NotFound, "Leader info available")
	}))
}

// Failing returns the URL of a node that ends every read and append with code.
func Failing(t testing.TB, code codes.Code) string {
	t.Helper()
	return serve(t, grpc.StreamInterceptor(func(any, grpc.ServerStream, *grpc.StreamServerInfo, grpc.StreamHandler) error {
		return status.Error(code, "the stand-in fails")
	}))
}

func serve(t testing.TB, opts ...grpc.ServerOption) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(opts...)
	api.RegisterStreamsServer(server, &standIn{streams: make(map[string][]*record), grown: make(chan struct{})})
	go func() { _ = server.Serve(l) }()
	t.Cleanup(server.Stop)
	return "esdb://" + l.Addr().String() + "?tls=false"
}

type record = api.ReadResp_ReadEvent_RecordedEvent

type standIn struct {
	api.UnimplementedStreamsServer

	mu      sync.Mutex
	streams map[string][]*record // only ever appended to
	grown   chan struct{}        // closed and replaced by each append
}

func (s *standIn) Append(call api.Streams_AppendServer) error {
	header, err := call.Recv()
	if err != nil {
		return err
	}
	opts := header.GetOptions()
	var records []*record
	for size := 0; ; {
		request, err := call.Recv()
		if errors.Is(err, io.EOF) {
			return call.SendAndClose(s.store(opts, records))
		} else if err != nil {
			return err
		}
		m := request.GetProposedMessage()
		if m.GetMetadata()["type"] == "" || m.GetMetadata()["content-type"] == "" {
			return status.Error(codes.InvalidArgument, "required metadata is missing")
		}
		if size += len(m.Data) + len(m.CustomMetadata); size > maxAppendBytes {
			return status.Error(codes.InvalidArgument, "maximum append size exceeded")
		}
		system := maps.Clone(m.Metadata)
		system["created"] = strconv.FormatInt(time.Now().UnixNano()/100, 10) // without it the client ends the process
		records = append(records, &record{
			Id: m.Id, StreamIdentifier: opts.GetStreamIdentifier(), Metadata: system, CustomMetadata: m.CustomMetadata, Data: m.Data,
		})
	}
}

func (s *standIn) store(opts *api.AppendReq_Options, records []*record) *api.AppendResp {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := string(opts.GetStreamIdentifier().GetStreamName())
	stored := s.streams[name]
	length := uint64(len(stored))
	at := length
	switch expected := opts.GetExpectedStreamRevision().(type) {
	case *api.AppendReq_Options_NoStream:
		at = 0
	case *api.AppendReq_Options_Revision:
		at = expected.Revision + 1
	case *api.AppendReq_Options_StreamExists:
		at = max(length, 1)
	}
	end := at + uint64(len(records))
	switch {
	case at == length:
		for i, r := range records {
			r.StreamRevision = at + uint64(i)
		}
		s.streams[name] = append(stored, records...)
		close(s.grown)
		s.grown = make(chan struct{})
	case end > length || !slices.EqualFunc(stored[at:end], records, func(a, b *record) bool { return proto.Equal(a.Id, b.Id) }):
		wrong := &api.AppendResp_WrongExpectedVersion{
			CurrentRevisionOption: &api.AppendResp_WrongExpectedVersion_CurrentNoStream{CurrentNoStream: &shared.Empty{}},
		}
		if length > 0 {
			wrong.CurrentRevisionOption = &api.AppendResp_WrongExpectedVersion_CurrentRevision{CurrentRevision: length - 1}
		}
		return &api.AppendResp{Result: &api.AppendResp_WrongExpectedVersion_{WrongExpectedVersion: wrong}}
	}
	return &api.AppendResp{Result: &api.AppendResp_Success_{Success: &api.AppendResp_Success{
		CurrentRevisionOption: &api.AppendResp_Success_CurrentRevision{CurrentRevision: end - 1},
	}}}
}

// look returns a stream's records, and the first revision that is not truncated.
func (s *standIn) look(name string) (stored []*record, first uint64, grown <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var settings struct {
		TruncateBefore uint64 `json:"$tb"`
	}
	if all := s.streams["$$"+name]; len(all) > 0 {
		_ = json.Unmarshal(all[len(all)-1].Data, &settings) // the server too ignores what it can't parse
	}
	return s.streams[name], settings.TruncateBefore, s.grown
}

func (s *standIn) Read(request *api.ReadReq, call api.Streams_ReadServer) error {
	opts := request.GetOptions()
	stream := opts.GetStream()
	if stream == nil {
		return status.Error(codes.Unimplemented, "the stand-in does not read $all")
	}
	if opts.GetSubscription() != nil {
		return s.subscribe(stream, call)
	}
	stored, first, _ := s.look(string(stream.GetStreamIdentifier().GetStreamName()))
	length := uint64(len(stored))
	if length == 0 {
		return call.Send(&api.ReadResp{Content: &api.ReadResp_StreamNotFound_{
			StreamNotFound: &api.ReadResp_StreamNotFound{StreamIdentifier: stream.GetStreamIdentifier()},
		}})
	}
	from := stream.GetRevision()
	if stream.GetEnd() != nil {
		from = length
	}
	var page []*record
	if opts.GetReadDirection() == api.ReadReq_Options_Backwards {
		end := min(from, length-1) + 1
		page = slices.Clone(stored[min(max(first, end-min(end, opts.GetCount())), end):end])
		slices.Reverse(page)
	} else {
		page = stored[min(max(from, first), length):]
		page = page[:min(opts.GetCount(), uint64(len(page)))]
	}
	return send(call, page)
}

func (s *standIn) subscribe(stream *api.ReadReq_Options_StreamOptions, call api.Streams_ReadServer) error {
	name := string(stream.GetStreamIdentifier().GetStreamName())
	var next uint64
	switch from := stream.GetRevisionOption().(type) {
	case *api.ReadReq_Options_StreamOptions_Revision:
		next = from.Revision + 1
	case *api.ReadReq_Options_StreamOptions_End:
		stored, _, _ := s.look(name)
		next = uint64(len(stored))
	}
	err := call.Send(&api.ReadResp{Content: &api.ReadResp_Confirmation{
		Confirmation: &api.ReadResp_SubscriptionConfirmation{SubscriptionId: name},
	}})
	for live := false; err == nil; live = true {
		stored, first, grown := s.look(name)
		length := uint64(len(stored))
		if err = send(call, stored[min(max(next, first), length):]); err == nil && !live {
			err = call.Send(&api.ReadResp{Content: &api.ReadResp_CaughtUp_{CaughtUp: &api.ReadResp_CaughtUp{}}})
		}
		next = max(next, length)
		select {
		case <-grown:
		case <-call.Context().Done():
			return call.Context().Err()
		}
	}
	return err
}

func send(call api.Streams_ReadServer, records []*record) error {
	for _, r := range records {
		if err := call.Send(&api.ReadResp{Content: &api.ReadResp_Event{Event: &api.ReadResp_ReadEvent{Event: r}}}); err != nil {
			return err
		}
	}
	return nil
}
