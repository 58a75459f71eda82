# A party game of small challenges. It needs no map. To install it: veratown game add cards
key: cards
name: Challenge cards
version: 1.0.0
help: Type !join, and !start once there are two of you. Draw cards in turn, and do or pass them. The fewest points win.
may: [credits grant]

inputs:
  - {key: rounds, type: number, default: 3, min: 1, max: 100, help: How many cards each player draws.}
  - {key: prize, type: number, default: 10, min: 0, max: 1000000, help: The credits for each winner.}
  - {key: tables, type: number, default: 3, min: 1, max: 10, help: How many tables can play at once.}
  - {key: answer, type: time, default: 15s, help: How long a player has for a card.}
  - {key: turn, type: time, default: 60s, help: How long a player has to draw. They are reminded halfway.}
  - {key: seat, type: time, default: 60s, help: How long a player who leaves the room keeps their seat.}
  - {key: own_cards, type: number, default: 5, min: 0, max: 200, help: How many cards each guest may add.}

texts:
  en:
    joined: "{name} joins the lobby for challenge cards. Players so far: {count}. Type !join to play too, or !cards start to begin."
    left: "You have left the lobby."
    is_in: "You are in already. !score shows how things stand, and !leave takes you out."
    not_in: "You are not playing. Type !join to play."
    too_few: "It takes two players in the lobby. Ask someone to type !join."
    no_table: "All tables are taken. Try again when one has finished."
    not_begun: "You are in the lobby. Type !cards start to begin."
    order: "Table {table} plays in this order: {names}. The fewest points win."
    turn: "Table {table}, round {round} of {rounds}: {name}, type !draw."
    reminder: "It is your turn. Type !draw within {seconds} s, or it counts as a pass."
    not_turn: "It is the turn of {name}."
    draw_first: "Type !draw first."
    answer_first: "You have a card. Type !done or !pass."
    drew: "{name} draws card {card}: {text} [Type !done or !pass within {seconds} s.]"
    added_card: "“{text}”, from {name}"
    done: "{name} has done it."
    passed: "{name} passes. Points so far: {points}."
    away: "{name} is away, and keeps their seat for {seconds} s."
    unseated: "{name} has left table {table}."
    abandoned: "Table {table} has too few players, and ends with no winner. Type !join to play again."
    closed: "The game is closing, so table {table} ends with no winner."
    points: "{name} with {points}"
    score: "Table {table}, round {round} of {rounds}: {points}. It is the turn of {name}."
    won: "Table {table} ends: {points}. The win and {prize} credits each go to {names}. Type !join to play again."
    added: "That is now card {card}."
    too_long: "A card can have {limit} characters."
    too_many: "There is no room for another card of yours. An admin can make some with !removecard."
    removed: "Card {card} is gone."
    no_card: "No added card has that number."
    # The deck. If you add to it, raise PRINTED in game.js.
    card1: "Pay the player before you a compliment."
    card2: "Describe your day in exactly five words."
    card3: "Name three things that are yellow."
    card4: "Make up a motto for this room."
    card5: "Say hello in two other languages."
    card6: "Act out an animal in an emote."
    card7: "Tell a joke, however bad."
    card8: "Write a sentence in which all words begin alike."
    card9: "Recommend a book, a film or a song."
    card10: "Invent a grand title for another player."
    card11: "Sum up a fairy tale in emoji."
    card12: "Take a bow, as dramatically as you can."
  # The Chinese is model-translated.
  cn:
    joined: "{name} 进入了挑战卡牌的等候区，现有 {count} 人。输入 !join 加入，或输入 !cards start 开始。"
    left: "你已离开等候区。"
    is_in: "你已经加入了。输入 !score 查看当前情况，输入 !leave 退出。"
    not_in: "你还没有加入。输入 !join 参加游戏。"
    too_few: "等候区至少需要两名玩家。请别人输入 !join 吧。"
    no_table: "所有牌桌都有人了。请等一桌结束后再试。"
    not_begun: "你在等候区里。输入 !cards start 开始游戏。"
    order: "{table} 号桌的顺序是：{names}。罚分最少者获胜。"
    turn: "{table} 号桌，第 {round}/{rounds} 轮：{name}，请输入 !draw 抽牌。"
    reminder: "轮到你了。请在 {seconds} 秒内输入 !draw，否则算作放弃。"
    not_turn: "现在轮到 {name}。"
    draw_first: "请先输入 !draw 抽牌。"
    answer_first: "你已经抽了牌。请输入 !done 或 !pass。"
    drew: "{name} 抽到 {card} 号牌：{text}【请在 {seconds} 秒内输入 !done 接受，或输入 !pass 放弃。】"
    added_card: "“{text}”，由 {name} 添加"
    done: "{name} 完成了挑战。"
    passed: "{name} 放弃了。目前罚分：{points}。"
    away: "{name} 暂时离开，座位保留 {seconds} 秒。"
    unseated: "{name} 离开了 {table} 号桌。"
    abandoned: "{table} 号桌人数不足，本局结束，没有赢家。输入 !join 再玩一局。"
    closed: "游戏即将关闭，{table} 号桌结束，没有赢家。"
    points: "{name} {points} 分"
    score: "{table} 号桌，第 {round}/{rounds} 轮：{points}。现在轮到 {name}。"
    won: "{table} 号桌结束：{points}。{names} 获胜，每人得到 {prize} 积分。输入 !join 再玩一局。"
    added: "已添加为 {card} 号牌。"
    too_long: "一张牌最多 {limit} 个字。"
    too_many: "你不能再添加牌了。管理员可以用 !removecard 腾出位置。"
    removed: "{card} 号牌已删除。"
    no_card: "没有这个编号的自定义牌。"
    card1: "夸一夸你前面的那位玩家。"
    card2: "用正好五个字形容你的一天。"
    card3: "说出三样黄色的东西。"
    card4: "给这个房间想一句口号。"
    card5: "用另外两种语言说“你好”。"
    card6: "用动作描写模仿一种动物。"
    card7: "讲一个笑话，再冷也行。"
    card8: "写一句每个字声母都相同的话。"
    card9: "推荐一本书、一部电影或一首歌。"
    card10: "给另一位玩家起一个响亮的称号。"
    card11: "用表情符号概括一个童话故事。"
    card12: "用最夸张的方式鞠一个躬。"
