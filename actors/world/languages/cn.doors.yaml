languages:
  - key: cn
    texts:
      "In case you missed it: {1}": "以防你错过：{1}"
