locations:
  - {key: bin, region: "rect:5,5,6,6"}
  - {key: cell, region: "xy:20,20"}
doors:
  - {key: vault, tile: "xy:10,10"}
variables:
  - {key: finds, per: member}              # a number, from 0; also per: room, type: text|flag, start:
rules:
  - key: bin
    on: emote search bin
    if: ["in:bin", "finds<3"]
    cooldown: 10s
    do:
      - var add finds {member} 1
      - one_of:
          - say {member} finds a spoon.
          - credits grant {member} 5
      - wait 2s
      - tell {member} That makes {finds}.
    else:
      - tell {member} The bin is empty.
  - key: friday
    on: at 0 20 * * FRI
    do:
      - door open vault
      - each: bin
        do:
          - one_of:
              - - tell {member} Off you go.
                - map teleport {member} to key:cell
              - []
