const ChatRoomMapViewTileList = [{ID: 1, Style: "Lawn"}];
const ChatRoomMapViewObjectList = [
	{ID: 1, Style: "Hedge", CanEnter: () => false},
	{ID: 2, Style: "Arch", CanEnter() { return true; }},
	{ID: 3, Style: "Office", CanEnter: () => ChatRoomPlayerIsAdmin() && Player.CanInteract()},
	{ID: 4, Style: "Safe", CanEnter: () => Player.MapData.PrivateState.HasKeyGold},
	{ID: 5, Style: "Turnstile", CanEnter: from => from !== "L"},
	{ID: 6, Style: "Study", CanEnter: () => Player.Title === "Mayor"},
	{ID: 7, Style: "Stile", CanEnter: () => !Player.HasEffect("Slow")},
	{ID: 8, Style: "Key", OnEnter() { Player.MapData.PrivateState.HasKeySilver = true; }},
	{ID: 9, Style: "Toll", CanEnter: () => Player.Money > 5},
	{ID: 10, Style: "Either", CanEnter: () => ChatRoomPlayerIsAdmin() || Player.MapData.PrivateState.HasKeyGold},
	{ID: 11, Style: "Trapdoor", OnEnter: () => Fall()},
	{ID: 12, Style: "Lottery", CanEnter: () => Math.random() < 2},
];
