package cluster

import (
	"context"
	"path"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// A watcher follows all of a cluster's elections with one watch. That can go silent
// with its server, so it only hastens a node's next look.
type watcher struct {
	mu sync.Mutex
	// began is the revision up to which the watch may have missed changes.
	began int64
	// latest has the revision of each election's last change.
	latest map[string]int64
	// news is closed and replaced when either changes.
	news chan struct{}
}

// watch returns a watcher that lasts as long as the client.
func watch(client *clientv3.Client, prefix string) *watcher {
	w := &watcher{latest: map[string]int64{}, news: make(chan struct{})}
	go func() {
		ctx := clientv3.WithRequireLeader(client.Ctx())
		for ctx.Err() == nil {
			for response := range client.Watch(ctx, prefix+"/", clientv3.WithPrefix(), clientv3.WithCreatedNotify()) {
				w.note(response)
			}
			_ = sleep(ctx, callTime) // the elections report what is wrong
		}
	}()
	return w
}

func (w *watcher) note(response clientv3.WatchResponse) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if response.Created {
		// An etcd that was restored from a backup counts from an earlier revision.
		w.began = response.Header.Revision
		clear(w.latest)
	}
	for _, change := range response.Events {
		election, _ := path.Split(string(change.Kv.Key))
		w.latest[election] = change.Kv.ModRevision
	}
	close(w.news)
	w.news = make(chan struct{})
}

// awaitChange reports whether an election may have changed since a revision. It
// waits for that, for at most limit.
func (w *watcher) awaitChange(ctx context.Context, election string, since int64, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		w.mu.Lock()
		latest, news := max(w.began, w.latest[election]), w.news
		w.mu.Unlock()
		if latest > since {
			return true
		}
		select {
		case <-news:
		case <-ctx.Done():
			return false
		}
	}
}
