server: http://127.0.0.1:1
rooms:
  - name: Square
    account: bot
    dressable: true
