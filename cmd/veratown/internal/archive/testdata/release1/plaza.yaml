# For "veratown world apply". Door codes are not in this file.
format: 1
locations:
  - key: attic
    name: attic
    region: xy:38,20
    disabled: true
  - key: cells
    name: cells
    region: rows:15:30-33;16:30-31
    marks: no-travel,avoid
  - key: dock
    name: dock
    region: rect:30,30,32,31
  - key: lobby
    name: Front Lobby
    region: rect:2,2,6,4
  - key: stall
    name: stall
    region: rect:4,20,5,21
  - key: tower
    name: tower
    region: rect:35,35,37,37
  - key: yard
    name: Yard
    region: rect:30,1,34,4
groups:
  - key: cellar-whitelist
    members: [8]
  - key: staff
    members: [8]
doors:
  - key: cellar
    tile: xy:3,30
    keypad: xy:3,31
    locked: MetalDown
    open: SteelDoorOpen
    time: "8s"
    access: [admin, code]
  - key: gate
    tile: xy:14,10
    time: "1h"
    inside: rect:13,7,15,8
  - key: shed
    tile: xy:17,10
    auto_open: xy:17,12
    disabled: true
  - key: vault
    tile: xy:10,10
    time: "5s"
    access: [admin, code, 'group:staff']
itemsets:
  - key: beret
    pieces:
      - group: Hat
        asset: Beret1
        colors: ["#336699"]
rules:
  - key: hello
    location: lobby
    whisper: Welcome to the lobby.
    cooldown: "15m"
  - key: quiet
    location: lobby
    whisper: Hush.
    disabled: true
  - key: uniform
    location: yard
    itemset: beret
    grant: gold
    if:
      - group:staff
      - not wears:Hat
destinations:
  - key: dock
    location: dock
    fare: 10
    cast: "500ms"
    cooldown: "15m"
  - key: tower
    location: tower
    fare: 7
    if: ["credits>=7"]
    cast: "1m0s"
exits:
  - key: arch
    tile: xy:26,20
    to: garden
    entry: xy:2,8
patrols:
  - key: nights
    helper: porter
    waypoints:
      - tile: xy:8,26
      - tile: xy:12,26
    repeat: back-and-forth
    priority: 5
  - key: rounds
    helper: guard
    waypoints:
      - tile: xy:24,18
        dwell: "20s"
      - tile: xy:24,20
      - room: garden
        location: pond
    pace: "2s"
    interrupts:
      - location: cells
        say: "Who goes there?"
        cooldown: "15m"
end: true
