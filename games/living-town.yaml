# A town that lives by rules alone. To add it to a room:
#
#   veratown world apply games/living-town.yaml --add
#
# Change the regions to fit your map. The bot must be a room admin, and movement must be qualified.

locations:
  - {key: window, region: "rect:1,1,3,3"}
  - {key: bin, region: "rect:5,1,7,3"}
  - {key: bed, region: "rect:9,1,11,3"}
  - {key: library, region: "rect:1,8,3,10"}
  - {key: street, region: "rect:5,8,7,10"}
  - {key: kiosk, region: "rect:9,8,11,10"}

variables:
  - {key: noise, per: member}

rules:
  - key: window
    on: stay window 5s
    do:
      - say {member} is looking out of the window.

  - key: bin
    on: emote search bin
    if: ["in:bin"]
    do:
      - one_of:
          - say {member} finds a spoon.
          - say {member} finds an odd sock.
          - say {member} finds a bus ticket.
          - say {member} finds a marble.
          - say {member} finds half a map.

  # Without the member's consent the first step fails. The bot then tells them how to give
  # it, and skips the second. Those who wear a hat of their own keep that.
  - key: nightcap
    while: ["in:bed", "expression:Emoticon/Sleep"]
    if: ["not wears:Hat"]
    do:
      - outfit add {member} Hat Santa1
      - tell {member} You are wearing a nightcap. Sleep well.
    finally:
      - outfit remove {member} Hat Santa1

  # With "queue", a line counts even if it comes while the last is still being answered.
  - key: library-hush
    on: chat
    if: ["in:library"]
    again: queue
    do:
      - var add noise {member} 1
      - tell {member} Quiet in the library, please. That is warning {noise} of 3.

  - key: library-out
    on: var noise
    if: ["noise>=3"]
    do:
      - map teleport {member} to key:street
      - var set noise {member} 0
      - tell {member} The librarian shows you out.

  # If the key can't be given, the charge is refunded.
  - key: kiosk
    on: command buy
    help: Buy the gold key at the kiosk.
    if: ["in:kiosk", "not key:gold"]
    do:
      - credits charge {member} 5
      - key give {member} gold
      - tell {member} Here is your gold key.
    else:
      - tell {member} The gold key costs 5 credits at the kiosk, and one is all you need.

  - key: evening
    on: at 0 20 * * * Europe/Berlin
    do:
      - room set background ParkNight
      - say Evening falls, and the lamps come on.

  - key: morning
    on: at 0 7 * * * Europe/Berlin
    do:
      - room set background ParkDay
      - say The sun comes up.
