package host

func (in *instance) Enabled(name string) bool {
	u := in.host.unit(name)
	return u != nil && u.On
}
