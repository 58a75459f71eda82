package actors_test

func init() {
	plots["narration"] = []string{
		"A say The " + plantedText + " (ripe) falls.", "A tell @N {!stop|SourceCharacter} " + plantedText, "A credits charge @P {1|5|1000}",
		"A key give @P {gold|bronze,silver}", "P {.walk XY|.wait}", "A map walk @Q to xy:XY", "A key {give|take} @Q gold", "A key take @N gold",
	}
}
