# A town that lives by rules alone. To add it to a room:
#
#   veratown world apply games/living-town.yaml --add
#
# Change the regions to fit your map. The bot must be a room admin, and movement must be qualified.
# Each member reads the text in their language. The Chinese is model-translated.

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
      - say en:"{member} is looking out of the window." cn:"{member} 正望着窗外。"

  - key: bin
    on: emote search bin cn:"翻 垃圾桶"
    if: ["in:bin"]
    do:
      - one_of:
          - say en:"{member} finds a spoon." cn:"{member} 找到了一把勺子。"
          - say en:"{member} finds an odd sock." cn:"{member} 找到了一只落单的袜子。"
          - say en:"{member} finds a bus ticket." cn:"{member} 找到了一张公交车票。"
          - say en:"{member} finds a marble." cn:"{member} 找到了一颗弹珠。"
          - say en:"{member} finds half a map." cn:"{member} 找到了半张地图。"

  # Without the member's consent the first step fails. The bot then tells them how to give
  # it, and skips the second. Those who wear a hat of their own keep that.
  - key: nightcap
    while: ["in:bed", "expression:Emoticon/Sleep"]
    if: ["not wears:Hat"]
    do:
      - outfit add {member} Hat Santa1
      - tell {member} en:"You are wearing a nightcap. Sleep well." cn:"你戴上了睡帽。睡个好觉。"
    finally:
      - outfit remove {member} Hat Santa1

  # With "queue", a line counts even if it comes while the last is still being answered.
  - key: library-hush
    on: chat
    if: ["in:library"]
    again: queue
    do:
      - var add noise {member} 1
      - tell {member} en:"Quiet in the library, please. That is warning {noise} of 3." cn:"图书馆里请保持安静。这是第 {noise} 次警告，共 3 次。"

  - key: library-out
    on: var noise
    if: ["noise>=3"]
    do:
      - map teleport {member} to key:street
      - var set noise {member} 0
      - tell {member} en:"The librarian shows you out." cn:"图书管理员把你请了出去。"

  # If the key can't be given, the charge is refunded.
  - key: kiosk
    on: command buy cn:购买
    help: en:"Buy the gold key at the kiosk." cn:"在售货亭购买金钥匙。"
    if: ["in:kiosk", "not key:gold"]
    do:
      - credits charge {member} 5
      - key give {member} gold
      - tell {member} en:"Here is your gold key." cn:"这是你的金钥匙。"
    else:
      - tell {member} en:"The gold key costs 5 credits at the kiosk, and one is all you need." cn:"金钥匙在售货亭出售，售价 5 积分，一把就够了。"

  - key: evening
    on: at 0 20 * * * Europe/Berlin
    do:
      - room set background ParkNight
      - say en:"Evening falls, and the lamps come on." cn:"夜幕降临，路灯亮了。"

  - key: morning
    on: at 0 7 * * * Europe/Berlin
    do:
      - room set background ParkDay
      - say en:"The sun comes up." cn:"太阳升起来了。"
