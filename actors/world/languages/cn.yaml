# Simplified Chinese, model-translated. To make another language, see docs/languages.md.
languages:
  - key: cn
    name: 中文
    commands:
      帮助: help
      停止: stop
      语言: language
    texts:
      "just now": "刚刚"
