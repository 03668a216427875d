package provider

import "context"

// Mirror is the name that v0.1.0-dev gave [Cache].
type Mirror = Cache

// Mirror is the name that v0.1.0-dev gave [Scope.Watch].
func (s *Scope) Mirror(ctx context.Context, changed func()) (*Mirror, error) {
	return s.Watch(ctx, changed)
}
