# The starter town, as a world file. Its map is map.yaml. Only travel needs movement, so
# guests have something to do before the server is qualified. The Chinese is model-translated.

locations:
  - {key: square, name: Town Square, region: "rect:14,19,26,26"}
  - {key: cafe, name: Tea House, region: "rect:3,20,11,24"}
  - {key: pond, name: Fish Pond, region: "rect:29,19,37,25"}
  - {key: well, name: Wishing Well, region: "rect:31,27,35,29"}
  - {key: meadows, name: Meadows, region: "rect:20,17,26,17"}

variables:
  - {key: fish, per: member}

rules:
  - key: welcome
    on: arrive
    cooldown: 1d
    do:
      - tell {member} en:"Welcome, {member}! Type !fortune right here, !tea in the tea house to the west, or !fish at the pond to the east. The well below the pond has a gift for you." cn:"欢迎，{member}！在这里可以输入 !运势，在西边的茶馆输入 !喝茶，在东边的池塘输入 !钓鱼。池塘南边的许愿井有一份礼物等着你。"

  - key: fortune
    on: command fortune cn:运势
    help: en:"Hear your fortune." cn:"看看你的运势。"
    do:
      - one_of:
          - tell {member} en:"Your fortune says that the next person you greet will be glad of it." cn:"你的运势：下一个被你问候的人会很开心。"
          - tell {member} en:"Your fortune says that something golden swims in the pond." cn:"你的运势：池塘里游着金色的东西。"
          - tell {member} en:"Your fortune says that a pot of tea will solve it." cn:"你的运势：一壶茶就能解决问题。"
          - tell {member} en:"Your fortune says that the long way round is the lucky one today." cn:"你的运势：今天绕远路会有好运。"

  - key: tea
    on: command tea cn:喝茶
    help: en:"Order a pot at the tea house." cn:"在茶馆点一壶茶。"
    if: ["in:cafe"]
    do:
      - one_of:
          - say en:"{member} is served jasmine tea and a warm bun." cn:"{member} 得到了一壶茉莉花茶和一个热包子。"
          - say en:"{member} is served black tea and a slice of lemon cake." cn:"{member} 得到了一壶红茶和一块柠檬蛋糕。"
          - say en:"{member} is served mint tea, with a second cup for a friend." cn:"{member} 得到了一壶薄荷茶，还多了一只给朋友的杯子。"
    else:
      - tell {member} en:"Tea is served in the brick house, west of the square." cn:"请到广场西边的砖房里喝茶。"

  - key: fish
    on: command fish cn:钓鱼
    help: en:"Cast a line at the pond." cn:"在池塘钓鱼。"
    if: ["in:pond"]
    do:
      - tell {member} en:"You cast your line, and wait." cn:"你抛出鱼线，静静等待。"
      - wait 3s
      - one_of:
          - tell {member} en:"You reel in an old boot." cn:"你钓上来一只旧靴子。"
          - - var add fish {member} 1
            - tell {member} en:"A perch! That makes {fish}. Type !anglers to compare." cn:"一条鲈鱼！你已钓到 {fish} 条。输入 !钓鱼榜 查看排名。"
          - - var add fish {member} 1
            - say en:"{member} lands a golden carp." cn:"{member} 钓到了一条金色的鲤鱼。"
    else:
      - tell {member} en:"The pond is east of the square. Stand on its sand or its jetty." cn:"池塘在广场东边。请站到沙滩或栈桥上。"

  - key: anglers
    on: command anglers cn:钓鱼榜
    help: en:"See who has caught the most fish." cn:"看看谁钓的鱼最多。"
    do:
      - var top fish to:{member}

  - key: well
    on: enter well
    cooldown: 1d
    do:
      - credits grant {member} 10
      - tell {member} en:"Something glitters in the well's bucket. You find 10 credits, and there will be more tomorrow." cn:"井边的水桶里闪闪发光。你找到了 10 积分，明天还会有。"

destinations:
  - {key: square, location: square}
  - {key: cafe, location: cafe}
  - {key: meadows, location: meadows}

voice:
  help:
    en: A small town with a tea house, a fish pond and a wishing well.
    cn: 一座有茶馆、鱼塘和许愿井的小镇。
