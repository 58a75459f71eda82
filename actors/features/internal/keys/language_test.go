package keys_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/internal/testkit/chinese"
)

func TestKeysInChinese(t *testing.T) {
	s := newScene(t)
	s.Do(s.admin.Update(map[string]any{"Language": "CN"}))
	s.Do(s.admin.Type("!key give @Ann bronze,gold"))
	s.Wait(3 * time.Second)
	chinese.Only(t, s.Hears(s.admin.Number(), "已有铜,金钥匙。"))
}
