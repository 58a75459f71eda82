# An escape room for one player at a time. To install it: veratown game add levers
key: levers
name: The lever room
version: 1.0.0
help: An escape room for one. Step on the blue pad to play, and type !look once you are inside.
may: [map teleport, tile set, tile reset, credits grant]

inputs:
  - {key: time, type: time, default: 5m, help: How long a player has.}
  - {key: mistakes, type: number, default: 3, min: 1, max: 99, help: How many mistakes lose a run.}
  - {key: prize, type: number, default: 10, min: 0, max: 1000000, help: The credits for a member's first escape.}

# Places and map.txt are drawn from 0,0, and "at" shifts them. They take 13 by 14 tiles.
at: 25,1
locations:
  - {key: pad, region: "rect:1,11,3,13"}
  - {key: outside, region: "rect:5,12,12,13"}
  - {key: cell, region: "rows:1:8-11;2:8-11;3:9,11;4:1-11;5:1-11;6:1-11;7:1-11;8:1-11;9:1-11"}
  - {key: carpet, region: "rect:6,5,8,6"}
  - {key: desk, region: "rect:1,7,3,9"}
  - {key: levers, region: "rect:1,4,5,5"}
  - {key: alcove, region: "rect:8,1,11,2"}
  - {key: exit, region: "rect:5,8,7,9"}
  # The two tiles that the script changes.
  - {key: wall, region: "xy:9,3"}
  - {key: door, region: "xy:6,10"}

rules:
  # One who logs in again may be on their old tile. That is no "enter", but it is a stay.
  - key: linger
    on: stay cell 2s
    do:
      - game send levers linger {member}

map:
  legend:
    "#": floor:Wall/Stone object:none
    "l": floor:Wall/Stone object:WallSconce
    "C": floor:Wall/Stone object:Clock
    "S": floor:Wall/Stone object:Scroll
    "L": floor:Wall/Stone object:WoodLocked
    # These doors only lead out, so that nobody is shut in if a teleport fails or the bot is away.
    "v": floor:Wall/Stone object:WoodClosedAutoDown
    ".": floor:OakWood object:none
    "1": floor:OakWood object:Number1
    "2": floor:OakWood object:Number2
    "3": floor:OakWood object:Number3
    "D": floor:OakWood object:TableBrown
    "c": floor:OakWood object:ChairWood
    "b": floor:OakWood object:Barrel
    "^": floor:OakWood object:IconArrowDown
    "=": floor:CarpetRed object:none
    ",": floor:Floor/Stone object:none
    ":": floor:Pavement object:none
    "p": floor:Floor/HexBlue object:none
    "P": floor:Floor/HexBlue object:IconDiamond

texts:
  en:
    queued: "You are number {place} in the queue for the lever room. Stay on the pad to keep your place."
    welcome: "You are in the lever room, and have {seconds} s to get out. Walk about and type !look. To give up, take the door in the south-east corner."
    unmoved: "I could not bring you into the lever room. Open the map view, and step off the pad and on again."
    not_playing: "The lever room takes one player at a time. Step on the blue pad for a turn."
    look_cell: "There are three levers in the north-west, a desk in the south-west, and a locked exit in the south. Go to one, and !look again."
    look_desk: "A note on the desk says that lever {last} comes last. You could !search the drawers."
    look_levers: "The levers 1, 2 and 3 have no handles. With a crank, you can type !pull 1, !pull 2 or !pull 3."
    look_alcove: "A scroll hangs on the wall. You could !read it."
    look_exit: "The exit opens to a code of four digits. Stand here, and say it in chat."
    found: "You find a crank. Take it to the levers."
    nothing: "You find nothing here."
    no_crank: "The levers need a crank. Try to !search the desk."
    no_lever: "Stand at the levers, and type !pull 1, !pull 2 or !pull 3."
    right: "Lever {lever} clicks, and stays down. Which comes next?"
    wrong: "Wrong lever: all spring back up. That is mistake {mistakes} of {limit}."
    opened: "The wall in the north-east is open. Go through it, and !look."
    code: "The scroll says {code}. Say that at the exit."
    no_scroll: "There is nothing to read here."
    wrong_code: "The exit stays shut. The code is written in a hidden alcove."
    won: "{name} is out of the lever room after {seconds} s."
    prize: "Your first escape earns you {prize} credits."
    lost_mistakes: "{name} has made too many mistakes in the lever room."
    lost_time: "{name} has run out of time in the lever room."
    lost_left: "{name} has left the lever room unsolved."
    closed: "The lever room is closing, so the run of {name} is over."
  # The Chinese is model-translated.
  cn:
    game.name: "拉杆密室"
    game.help: "单人密室逃脱。踏上蓝色踏板即可开始，进入后输入 !查看。"
    look.word: "查看"
    look.help: "查看身边的东西。"
    search.word: "搜索"
    search.help: "搜索你所站的地方。"
    pull.word: "拉杆"
    pull.help: "拉动 1、2 或 3 号拉杆。"
    read.word: "阅读"
    read.help: "阅读你所站之处的文字。"
    queued: "你在拉杆密室的队列中排第 {place} 位。请留在踏板上以保留位置。"
    welcome: "你已进入拉杆密室，有 {seconds} 秒逃出。四处走走，输入 !查看。想放弃就从东南角的门离开。"
    unmoved: "我没能把你送进拉杆密室。请打开地图视图，离开踏板后再踏上去。"
    not_playing: "拉杆密室一次只容一位玩家。踏上蓝色踏板即可排队。"
    look_cell: "西北角有三根拉杆，西南角有一张书桌，南边是锁着的出口。走到其中一处，再输入 !查看。"
    look_desk: "桌上的纸条写着：{last} 号拉杆最后拉。可以输入 !搜索 翻找抽屉。"
    look_levers: "1、2、3 号拉杆都没有手柄。有了摇柄，就可以输入 !拉杆 1、!拉杆 2 或 !拉杆 3。"
    look_alcove: "墙上挂着一幅卷轴。可以输入 !阅读。"
    look_exit: "出口需要四位数的密码。站在这里，在聊天中说出密码。"
    found: "你找到了一个摇柄。带着它去拉杆那里吧。"
    nothing: "你在这里什么也没找到。"
    no_crank: "拉杆需要摇柄。到书桌旁输入 !搜索 试试。"
    no_lever: "请站到拉杆前，输入 !拉杆 1、!拉杆 2 或 !拉杆 3。"
    right: "{lever} 号拉杆咔哒一声卡住了。下一根是哪根？"
    wrong: "拉错了，所有拉杆都弹了回去。这是第 {mistakes} 次失误，满 {limit} 次即失败。"
    opened: "东北边的墙已经打开。走进去，输入 !查看。"
    code: "卷轴上写着 {code}。到出口处说出它。"
    no_scroll: "这里没有可读的东西。"
    wrong_code: "出口纹丝不动。密码写在一间隐藏的壁龛里。"
    won: "{name} 用了 {seconds} 秒逃出拉杆密室。"
    prize: "首次逃脱，奖励你 {prize} 积分。"
    lost_mistakes: "{name} 在拉杆密室里失误太多了。"
    lost_time: "{name} 在拉杆密室里的时间用完了。"
    lost_left: "{name} 没有解开谜题就离开了拉杆密室。"
    closed: "拉杆密室即将关闭，{name} 的挑战到此结束。"
