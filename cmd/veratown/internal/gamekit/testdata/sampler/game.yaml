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
locations:
  - {key: shop, region: "rect:10,10,11,11"}
variables:
  - {key: visits}
  - {key: last, per: room, type: text}
rules:
  - {key: toll, on: enter shop, do: ["var add visits {member} 1", "var set last \"{member}\"", "credits charge {member} 1"]}
