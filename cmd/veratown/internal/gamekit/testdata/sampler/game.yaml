# It does one of each thing that a test's trace can show.
key: sampler
name: Sampler
version: 1.0.0
may: [map teleport, tile set, tile reset, key give, outfit add, room kick, room set, credits charge]
inputs:
  - {key: greeting, type: text, default: Hello}
texts:
  en: {hello: "{greeting}, {name}."}
  cn: {hello: "{name}，{greeting}。"}
