# For "veratown world apply". Door codes are not in this file.
format: 1
locations:
  - key: pond
    name: pond
    region: rect:4,4,6,6
groups: []
doors:
  - key: wicket
    tile: xy:10,10
itemsets: []
rules: []
destinations: []
exits:
  - key: arch
    tile: xy:2,8
    to: plaza
    entry: xy:26,20
patrols: []
end: true
