key: starter
name: Starter
version: 0.1.0
help: Guess the number that I am thinking of.

# The commands that game.js may give, besides say, tell and var. Such as: map teleport, tile set, credits grant
may: []

# What an owner can set, as with: veratown game add . --set highest=100
inputs:
  - {key: highest, type: number, default: 20, help: The highest number that I may think of.}
  - {key: time, type: time, default: 60s, help: How long a round lasts.}

# To give the game places, for on.enter and g.in:
# locations:
#   - {key: stage, region: "rect:10,10,12,12"}

texts:
  en:
    begun: "I am thinking of a number from 1 to {highest}. You have {seconds} s to !guess it."
    higher: "It is higher than {number}."
    lower: "It is lower than {number}."
    won: "{name} has it: {number}! That is their win number {wins}."
    time_up: "Time is up. It was {number}."
  # The Chinese is model-translated.
  cn:
    begun: "我想好了一个 1 到 {highest} 之间的数。你们有 {seconds} 秒，用 !guess 来猜。"
    higher: "比 {number} 大。"
    lower: "比 {number} 小。"
    won: "{name} 猜中了：{number}！这是第 {wins} 次获胜。"
    time_up: "时间到。答案是 {number}。"
