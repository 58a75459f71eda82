# The starter town's map. The two meadows in the north are where the race and the levers go by default.
legend:
  ",": floor:Grass object:none
  "h": floor:Grass object:Bush
  "T": floor:Grass object:OakTree
  "P": floor:Grass object:PineTree
  "K": floor:Grass object:Sakura
  "v": floor:Grass object:FlowerVasePink
  ":": floor:Pavement object:none
  "S": floor:Pavement object:Statue
  "=": floor:StoneSquareGray object:none
  "@": floor:StoneSquareGray object:EntryFlag
  "l": floor:StoneSquareGray object:LampPost
  "b": floor:StoneSquareGray object:ParkBench
  "o": floor:Floor/TileLightBlue object:none
  "M": floor:Floor/TileLightBlue object:Fountain
  "#": floor:Wall/Brick object:none
  "w": floor:Wall/Brick object:WallDecoration/Window
  "p": floor:Wall/Brick object:Painting
  "c": floor:Wall/Brick object:Clock
  "O": floor:Wall/Brick object:WoodOpen
  ".": floor:OakWood object:none
  "r": floor:CarpetRed object:none
  "B": floor:OakWood object:Bookshelf
  "F": floor:OakWood object:FiddleLeafFig
  "k": floor:OakWood object:KitchenCounterSingle
  "e": floor:OakWood object:KitchenCounterStoveGasSingle
  "a": floor:OakWood object:VelvetArmchair
  "t": floor:OakWood object:CoffeeTable
  "s": floor:Sand object:none
  "~": floor:OceanCalm object:none
  "g": floor:Gravel object:none
  "W": floor:Gravel object:WishingWell
rows:
  - "hhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhh"
  - "h,,,,,,,,,,,,,,,,,,,,,,S,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,P:P,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,P:P,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,P:P,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,P:P,,,,,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,:,,,,,,,,,,h"
  - "h,,,,,,,,,,,,,,,,,,,,,,:,,,,:,,,K,,,K,,h"
  - "h::::::::::::::::::::::::::::::::::::::h"
  - "h,T,,,,,,,,,T,,,,,,:::,,,,T,,,,,,,,,,K,h"
  - "h,#w#p#c#p#w#,l===========l,,,sssssss,,h"
  - "h,#BB.kek.BF#,=============,,ss~~~~~ss,h"
  - "h,#.........#,==b=ooooo=b==,,s~~~~~~~s,h"
  - "h,#at.rrr.ta#,====ooMoo====::...~~~~~s,h"
  - "h,#...rrr...#,====ooooo====,,s~~~~~~~s,h"
  - "h,#at.rrr.ta#,=============,,ss~~~~~ss,h"
  - "h,#w#w#O#w#w#,======@======,,,sssssss,,h"
  - "h,,v,v,:,v,v,,l===========l,,K,,,,,,,,,h"
  - "h,,,,,,:,,,,,,,,,,,:::,,,,,,,,,ggggg,K,h"
  - "hT,,,,,::::::::::::::::::::::::ggWgg,,,h"
  - "hTT,,T,,,,,T,,,,T,,,,,,,T,,,,K,ggggg,,Th"
  - "hhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhh"
