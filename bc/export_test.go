package bc

var Decoders = decoders
