# A foot race past four checkpoints. To install it: veratown game add race
key: race
name: The race
version: 1.0.0
help: Step on the green carpet to enrol. Pass the four blue checkpoints in any order, and finish in the middle.
may: [map teleport, tile set, tile reset, itemset apply]

inputs:
  - {key: runners, type: number, default: 3, min: 1, max: 7, help: How many must enrol for a race to start by itself.}
  - {key: time, type: time, default: 120s, help: How long a race may take.}
  - {key: wins, type: number, default: 3, min: 1, max: 1000, help: How many wins earn the hat.}
  - {key: hat, type: itemset, default: crown, help: What the champion gets to wear.}

# Places and map.txt are drawn from 0,0, and "at" shifts them. They take 21 by 16 tiles.
# A client reports its tile only twice a second, so whatever a runner crosses is three tiles deep.
at: 1,1
locations:
  - {key: ready, region: "rect:15,13,19,15"}
  - {key: stands, region: "rect:1,13,12,15"}
  - {key: course, region: "rect:1,1,19,11"}
  - {key: lanes, region: "rect:7,11,13,11"}
  - {key: barrier, region: "rect:7,10,13,10"}
  - {key: check1, region: "rect:1,9,3,11"}
  - {key: check2, region: "rect:1,1,3,3"}
  - {key: check3, region: "rect:17,1,19,3"}
  - {key: check4, region: "rect:17,9,19,11"}
  - {key: trap1, region: "rect:1,5,3,7"}
  - {key: trap2, region: "rect:9,1,11,3"}
  - {key: trap3, region: "rect:17,5,19,7"}
  - {key: finish, region: "rect:9,5,11,7"}

itemsets:
  - key: crown
    pieces:
      - {group: Hat, asset: Crown1}

rules:
  # One who logs in again may be on their old tile. That is no "enter", but it is a stay.
  - key: linger
    on: stay course 2s
    do:
      - game send race linger {member}

map:
  # The hedge has a gap, and the barrier stands only during the count, so nobody is shut in.
  legend:
    "#": floor:Grass object:Bush
    ",": floor:Grass object:none
    "T": floor:Grass object:OakTree
    "=": floor:Asphalt object:none
    "^": floor:Asphalt object:IconArrowUp
    "c": floor:Floor/TileBlue object:none
    "1": floor:Floor/TileBlue object:Number1
    "2": floor:Floor/TileBlue object:Number2
    "3": floor:Floor/TileBlue object:Number3
    "4": floor:Floor/TileBlue object:Number4
    "t": floor:Sand object:none
    "X": floor:Sand object:IconCross
    "f": floor:CheckerCarpetBlack object:none
    "F": floor:CheckerCarpetBlack object:IconDiamond
    ":": floor:Pavement object:none
    ".": floor:OakWood object:none
    "h": floor:OakWood object:ChairRed
    "r": floor:CarpetGreen object:none
    "R": floor:CarpetGreen object:IconCircle

texts:
  en:
    enrolled: "You are enrolled for the race: {count} of {runners}. Stay on the green carpet, or type !start to run now."
    enrolled_next: "A race is on, and you are enrolled for the next. Stay on the green carpet."
    withdrawn: "You are no longer enrolled for the race."
    not_ready: "To race, step on the green carpet beside the stands."
    busy: "A race is on. Wait for its end."
    marks: "On your marks: {names}. Pass the four blue checkpoints in any order, and finish on the chequered square. Sand may be a trap."
    go: "Go!"
    missed_start: "You were not behind the barrier, so you miss this race. Open the map view, and step on the green carpet afresh."
    intruder: "The course is only for runners. To race, step on the green carpet."
    checkpoint: "That makes {count} of {total} checkpoints."
    to_finish: "That was the last checkpoint. Now run to the chequered square!"
    missing: "To finish, you still need these checkpoints: {missing}."
    trap_nothing: "The sand holds firm. Run on!"
    trap_back: "A trap sends you back to the start. You keep your checkpoints."
    trap_hold: "A trap holds you for {seconds} s."
    free: "You are free. Run on!"
    finished: "{name} takes place {place}, after {seconds} s."
    gave_up: "{name} is out of the race."
    over: "The race is over. Step on the green carpet for the next."
    time_up: "Time is up, and the race is over. Step on the green carpet for the next."
    closed: "The race is called off."
    wins: "That is win number {wins} for you."
    hat_waits: "You have earned the champion's hat. To wear it, type !outfit allow and then !hat. It replaces any hat that you have on."
    hat_unearned: "The champion's hat takes {needed} wins, and you have {wins}."
    hat_had: "You have had your hat already."
  # The Chinese is model-translated.
  cn:
    game.name: "赛跑"
    game.help: "站到绿色地毯上报名。按任意顺序经过四个蓝色检查点，再到中央冲线。"
    start.word: "开跑"
    start.help: "与已报名的人立即开始比赛。"
    hat.word: "领帽"
    hat.help: "领取冠军帽，或查看你的胜场数。"
    enrolled: "你已报名赛跑：{count}/{runners} 人。请留在绿色地毯上，或输入 !开跑 立即开跑。"
    enrolled_next: "比赛正在进行，你已报名下一场。请留在绿色地毯上。"
    withdrawn: "你已退出赛跑报名。"
    not_ready: "想参加赛跑，请站到看台旁的绿色地毯上。"
    busy: "比赛正在进行，请等它结束。"
    marks: "各就各位：{names}。按任意顺序经过四个蓝色检查点，再到方格区冲线。沙地可能有陷阱。"
    go: "跑！"
    missed_start: "你不在起跑栏后面，错过了这场比赛。请打开地图视图，重新踏上绿色地毯。"
    intruder: "赛道只供选手使用。想参加赛跑，请站到绿色地毯上。"
    checkpoint: "已通过 {count}/{total} 个检查点。"
    to_finish: "这是最后一个检查点。快跑向方格区！"
    missing: "要完成比赛，你还差这些检查点：{missing}。"
    trap_nothing: "沙地很结实，继续跑！"
    trap_back: "陷阱把你送回了起点。已通过的检查点仍然有效。"
    trap_hold: "陷阱困住了你，持续 {seconds} 秒。"
    free: "你脱身了，继续跑！"
    finished: "{name} 用时 {seconds} 秒，获得第 {place} 名。"
    gave_up: "{name} 退出了比赛。"
    over: "比赛结束。站到绿色地毯上即可参加下一场。"
    time_up: "时间到，比赛结束。站到绿色地毯上即可参加下一场。"
    closed: "比赛已取消。"
    wins: "这是你的第 {wins} 场胜利。"
    hat_waits: "你赢得了冠军帽。想戴上它，请先输入 !允许换装，再输入 !领帽。它会替换你现在戴的帽子。"
    hat_unearned: "冠军帽需要 {needed} 场胜利，你目前有 {wins} 场。"
    hat_had: "你已经领过冠军帽了。"
