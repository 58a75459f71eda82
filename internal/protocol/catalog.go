package protocol

func catalog() []Contract {
	evicted := []string{"ForceDisconnect"}
	return []Contract{
		{
			Event: "AccountLogin", Model: DirectResponse, Session: true,
			Responses: []string{"LoginResponse"}, Failures: evicted,
			Progress:    []string{"LoginQueue"},
			Correlation: "The next such response.",
			Limitation:  "A string is a refusal. It evicts the account's other link, and a second login on one link gets no answer.",
		},
		{
			Event: "AccountCreate", Model: DirectResponse, Session: true,
			Responses: []string{"CreationResponse"}, Failures: evicted,
			Correlation: "The next such response.",
			Limitation:  "A string is a refusal. Success logs the link in. Bad characters get no answer.",
		},
		{
			Event: "PasswordReset", Model: DirectResponse,
			Responses: []string{"PasswordResetResponse"}, Failures: evicted,
			Correlation: "The next such response.",
			Limitation:  "EmailSent doesn't prove that the mail arrived.",
		},
		{
			Event: "PasswordResetProcess", Model: DirectResponse,
			Responses: []string{"PasswordResetResponse"}, Failures: evicted,
			Correlation: "The next such response.",
			Limitation:  "It shares its response event with PasswordReset.",
		},
		{
			Event: "AccountUpdate", Model: DispatchOnly,
			Limitation: "Each field is replaced whole. Only a read-back or the next login shows what was stored.",
		},
		{
			Event: "AccountUpdateEmail", Model: DirectResponse,
			Responses: []string{"AccountQueryResult"}, Failures: evicted,
			Correlation: "Query is EmailUpdate.",
			Limitation:  "A false Result is a refusal, and gives no reason.",
		},
		{
			Event: "AccountQuery", Model: DirectResponse,
			Responses: []string{"AccountQueryResult"}, Failures: evicted,
			Correlation: "Query is repeated.",
			Limitation:  "An unknown query gets no answer. OnlineFriends lists only mutual friends who are online, lovers, and those whom the bot owns.",
		},
		{
			Event: "AccountBeep", Model: DispatchOnly,
			Limitation: "It is dropped unless the recipient is online and lists the sender. It reveals the sender's room unless IsSecret is set.",
		},
		{
			Event: "AccountOwnership", Model: ConditionalResponse,
			Responses: []string{"AccountOwnership"}, Failures: evicted,
			Observations: []string{"ChatRoomMessage", "ChatRoomSyncCharacter"},
			Correlation:  "MemberNumber, where the response has one.",
			Limitation:   "A step that is not open gets no answer.",
		},
		{
			Event: "AccountLovership", Model: ConditionalResponse,
			Responses: []string{"AccountLovership"}, Failures: evicted,
			Observations: []string{"ChatRoomMessage", "ChatRoomSyncCharacter"},
			Correlation:  "MemberNumber, where the response has one.",
			Limitation:   "A step that is not open gets no answer.",
		},
		{
			Event: "AccountDifficulty", Model: DispatchOnly,
			Limitation: "The server may ignore a raise, and says nothing.",
		},
		{
			Event: "AccountDisconnect", Model: DispatchOnly, Session: true,
			Limitation: "The link stays open, but can't log in again.",
		},
		{
			Event: "ChatRoomSearch", Model: DirectResponse,
			Responses: []string{"ChatRoomSearchResult"}, Failures: evicted,
			Correlation: "The next such response.",
			Limitation:  "The list is cut short, and holds only rooms of the link's environment. A Query over 20 characters gets no answer.",
		},
		{
			Event: "ChatRoomCreate", Model: DirectResponse, Session: true,
			Responses: []string{"ChatRoomCreateResponse"}, Failures: evicted,
			Observations: []string{"ChatRoomSync"},
			Correlation:  "The next such response.",
			Limitation:   "Anything but ChatRoomCreated is a refusal. The creator is an admin only if the settings say so.",
		},
		{
			Event: "ChatRoomJoin", Model: DirectResponse, Session: true,
			Responses: []string{"ChatRoomSearchResponse"}, Failures: evicted,
			Observations: []string{"ChatRoomSync"},
			Correlation:  "The next such response.",
			Limitation:   "Anything but JoinedRoom is a refusal. The same event comes unasked after a kick or a ban.",
		},
		{
			Event: "ChatRoomLeave", Model: DispatchOnly, Session: true,
			Limitation: "Only those who stay are told. An empty room is destroyed with its map.",
		},
		{
			Event: "ChatRoomChat", Model: DispatchOnly,
			Limitation: "A targeted message has no echo, and no echo proves that anyone saw it. An unknown type, or over 2000 UTF-16 units, is dropped.",
		},
		{
			Event: "ChatRoomCharacterUpdate", Model: StateObservation,
			Observations: []string{"ChatRoomSyncSingle"},
			Correlation:  "The member and the state that the sync shows.",
			Limitation:   "The echo proves permission and storage. The target's client may still undo the change.",
		},
		{
			Event: "ChatRoomCharacterExpressionUpdate", Model: StateObservation,
			Observations: []string{"ChatRoomSyncExpression", "ChatRoomSyncCharacter", "ChatRoomSyncSingle"},
			Correlation:  "The member and the state that the sync shows.",
			Limitation:   "Only others get ChatRoomSyncExpression. The sender sees the effect in a later full sync, and only if it sent its Appearance.",
		},
		{
			Event: "ChatRoomCharacterPoseUpdate", Model: StateObservation,
			Observations: []string{"ChatRoomSyncPose", "ChatRoomSyncCharacter", "ChatRoomSyncSingle"},
			Correlation:  "The member and the state that the sync shows.",
			Limitation:   "Only others get ChatRoomSyncPose. The sender sees the effect in a later full sync.",
		},
		{
			Event: "ChatRoomCharacterArousalUpdate", Model: StateObservation,
			Observations: []string{"ChatRoomSyncArousal", "ChatRoomSyncCharacter", "ChatRoomSyncSingle"},
			Correlation:  "The member and the state that the sync shows.",
			Limitation:   "Only others get ChatRoomSyncArousal, and only if the account has such settings.",
		},
		{
			Event: "ChatRoomCharacterItemUpdate", Model: StateObservation,
			Observations: []string{"ChatRoomSyncItem", "ChatRoomSyncCharacter", "ChatRoomSyncSingle"},
			Correlation:  "The member and the state that the sync shows.",
			Limitation:   "Only others get ChatRoomSyncItem. To the sender, success and a lack of permission look alike.",
		},
		{
			Event: "ChatRoomCharacterMapDataUpdate", Model: StateObservation,
			Observations: []string{"ChatRoomSyncMapData", "ChatRoomSyncCharacter", "ChatRoomSyncSingle"},
			Correlation:  "The member and the state that the sync shows.",
			Limitation:   "Only others get ChatRoomSyncMapData. It can't move anyone but the sender.",
		},
		{
			Event: "ChatRoomAdmin", Model: ConditionalResponse,
			Responses: []string{"ChatRoomUpdateResponse"}, Failures: evicted,
			Observations: []string{"ChatRoomSyncRoomProperties", "ChatRoomSyncMemberLeave", "ChatRoomSyncReorderPlayers", "ChatRoomMessage"},
			Correlation:  "For an Update, the next response. Otherwise, the state that the sync shows.",
			Limitation:   "Anything but Updated is a refusal, and a sender who is no admin gets no answer. An Update replaces everything: the last writer wins.",
		},
		{
			Event: "ChatRoomAllowItem", Model: DirectResponse,
			Responses: []string{"ChatRoomAllowItem"}, Failures: evicted,
			Correlation: "MemberNumber is repeated.",
			Limitation:  "An absent member gets no answer. It covers the server's check, not the client's.",
		},
		{
			Event: "ChatRoomGame", Model: ConditionalResponse,
			Observations: []string{"ChatRoomGameResponse"},
			Correlation:  "Sender and Data.",
			Limitation:   "Every member's game packets arrive as the same event.",
		},
	}
}
