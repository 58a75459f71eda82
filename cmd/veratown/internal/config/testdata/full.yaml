server: http://127.0.0.1:4288
origin: https://town.example
data: state
http: 127.0.0.1:9000
movement:
  step_timeout: 8s
rooms:
  - key: plaza
    name: "Town Square"
    account: "007"
    password_env: PLAZA_PASSWORD
    description: "A café by the fountain"
    background: MainHall
    language: EN
    space: X
    limit: 20
    admins: [1234, 5678]
    whitelist:
      - 42
    visibility: [All]
    access: [Admin, Whitelist]
    map_mode: Hybrid
  - name: "Old Mill"
    account: millbot
    password_file: mill.password
