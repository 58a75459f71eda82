# For "veratown world apply". Door codes are not in this file.
format: 1
locations:
  - key: cafe
    name: Café am Markt
    region: xy:20,21
    disabled: true
  - key: gate
    name: "The “Old” Gate #1"
    region: rect:1,1,5,14
groups:
  - key: staff
    members: [1002, 1003]
doors:
  - key: vault
    tile: xy:10,10
    keypad: xy:10,11
    time: "20s"
    access: [admin, code, 'group:staff']
itemsets:
  - key: hat
    pieces:
      - group: Hat
        asset: Bandana
        colors: ["#336699"]
        options:
          typed: "1"
rules:
  - key: hello
    location: gate
    whisper: "Welcome! It's 5 o'clock: tea."
    itemset: hat
    grant: gold
    if:
      - not admin
      - "credits>=10"
      - group:staff
    cooldown: "10m"
destinations: []
exits: []
patrols: []
end: true
