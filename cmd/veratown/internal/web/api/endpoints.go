package api

import (
	"net/http"
	"slices"
	"strings"
)

// An endpoint is one method of one path. Both the router and the OpenAPI document are made from it.
type endpoint struct {
	method, path, id, summary string
	serve                     func(*request) (any, error)
	// parameters names those of the query, and headers those of the header. Any other in the query is refused.
	parameters, headers []string
	// body and answer are each a value of the type that is sent, or nil.
	body, answer any
	// statuses are those of a success.
	statuses []int
	// warns is set if a success may have warnings in its header.
	warns bool
}

// methods holds the endpoints of one path.
type methods map[string]endpoint

// on returns the endpoint for a route such as "GET /rooms".
func on(route, id, summary string, serve func(*request) (any, error), answer any) endpoint {
	method, path, _ := strings.Cut(route, " ")
	e := endpoint{method: method, path: prefix + path, id: id, summary: summary, serve: serve, answer: answer}
	if answer == nil {
		return e.status(http.StatusNoContent)
	}
	return e.status(http.StatusOK)
}

func (e endpoint) status(statuses ...int) endpoint {
	e.statuses = statuses
	return e
}

func (e endpoint) takes(body any) endpoint {
	e.body = body
	return e
}

func (e endpoint) query(names ...string) endpoint {
	e.parameters = slices.Concat(e.parameters, names)
	return e
}

func (e endpoint) header(names ...string) endpoint {
	e.headers = slices.Concat(e.headers, names)
	return e
}

func (e endpoint) warning() endpoint {
	e.warns = true
	return e
}

func (e endpoint) paged() endpoint { return e.query("limit", "cursor") }

func (e endpoint) searched(sort string) endpoint {
	return e.query(sort, "order", "after", "before", "since", "until", "room", "member", "by", "correlation", "stream", "status").paged()
}

// command is for an endpoint that gives a command, which may outlast the request.
func (e endpoint) command(body any) endpoint {
	return e.takes(body).header(keyHeader).status(http.StatusOK, http.StatusAccepted)
}

func (s *server) endpoints() []endpoint {
	all := []endpoint{
		on("GET /openapi.json", "getDocument", "This document", s.getDocument, object{}),
		on("GET /session", "getSession", "The token's name and role", getSession, session{}),
		on("GET /status", "getStatus", "The log, the projections and each room's link", s.getStatus, status{}),
		on("GET /commands", "listCommands", "Every command, with its schemas", s.listCommands, page[commandInfo]{}),
		on("GET /names", "listNames", "The names that members were last seen with", s.listNames, page[name]{}).query("members"),
		on("GET /visitors", "listVisitors", "Members by name, also those who have left", s.listVisitors, page[visitor]{}).query("search", "limit"),

		on("GET /qualification", "getQualification", "How the movement checks are going", s.withQualifier(s.getQualification), Qualification{}),
		on("POST /qualification", "startQualification", "Start the movement checks", s.withQualifier(s.startQualification), Qualification{}).
			takes(qualificationOrder{}).status(http.StatusAccepted),
		on("DELETE /qualification", "cancelQualification", "Give them up, with no result", s.withQualifier(s.cancelQualification), nil),

		on("GET /rooms", "listRooms", "The rooms that the town runs", s.listRooms, page[roomSummary]{}).paged(),
		on("GET /rooms/{room}", "getRoom", "A room now", s.getRoom, room{}),
		on("GET /rooms/{room}/map", "getMap", "Its map", s.getMap, roomMap{}),
		on("GET /rooms/{room}/at/{when}", "getPastRoom", "A room as it was", s.getPastRoom, room{}),
		on("POST /rooms/{room}/resync", "resync", "The room after a round trip to the game", s.resync, room{}),
		on("GET /rooms/{room}/members", "listMembers", "Who is there, by number", s.listMembers, page[member]{}).paged(),
		on("GET /rooms/{room}/members/{n}", "getMember", "One member", s.getMember, member{}),

		on("POST /rooms/{room}/do", "do", "Give any command", s.postDo, outcome{}).command(order{}),
		on("GET /rooms/{room}/do/{id}", "getOutcome", "How a command has gone", s.getOutcome, outcome{}).query("wait_seconds"),

		on("GET /kinds", "listKinds", "Every kind of definition, with the schema of its form", s.listKinds, page[kindInfo]{}),
		on("GET /rooms/{room}/definitions", "listDefinitions", "All of a room's definitions", s.listDefinitions, definitions{}),
		on("GET /rooms/{room}/dependents", "listDependents", "What removing a definition would affect", s.listDependents, removal{}).query("section", "key"),
		on("GET /rooms/{room}/history", "listHistory", "A definition's last changes, newest first", s.listHistory, page[pastEdit]{}).query("section", "key", "limit"),
		on("POST /rooms/{room}/undo", "undo", "Take back a change of definitions", s.undo, difference{}).takes(undoing{}),
		on("GET /rooms/{room}/world", "getWorld", "The world file, with private details sealed", s.getWorld, yamlType).query("map"),
		on("POST /rooms/{room}/world/export", "exportWorld", "The world file, with private details in the clear", s.exportWorld, yamlType).query("map"),
		on("POST /rooms/{room}/world/preview", "previewWorld", "What a world file would change", s.previewWorld, difference{}).takes(upload{}),
		on("PUT /rooms/{room}/world", "putWorld", "Apply a world file, if its preview still holds", s.putWorld, difference{}).takes(upload{}),

		on("GET /rooms/{room}/routes", "listRoutes", "The routes under way, by member", s.listRoutes, page[route]{}).paged(),
		on("GET /rooms/{room}/members/{n}/route", "getRoute", "A member's route", s.getRoute, route{}),
		on("PUT /rooms/{room}/members/{n}/route", "putRoute", "Give a member an exact route", s.putRoute, command{}).command(exactRoute{}),
		on("DELETE /rooms/{room}/members/{n}/route", "deleteRoute", "Cancel a member's route", s.deleteRoute, nil),
		on("POST /rooms/{room}/commands", "submitCommand", "Move members", s.submitCommand, command{}).command(move{}),
		on("GET /rooms/{room}/commands/{id}", "getCommand", "A recent move", s.getCommand, command{}),
		on("DELETE /rooms/{room}/commands/{id}", "cancelCommand", "Cancel a move that is still queued", s.cancelCommand, command{}),
		on("POST /rooms/{room}/preview", "preview", "The way that a move would take", s.preview, plan{}).takes(move{}),

		on("GET /games", "listShippedGames", "The games that ship", s.listShipped, page[gameCard]{}),
		on("POST /rooms/{room}/install", "installGame", "Check a game, and install it", s.install, gameReview{}).takes(installation{}),
		on("GET /rooms/{room}/games/{key}/review", "reviewGame", "What an installed game may do, its source and its errors", s.getReview, gameReview{}),

		on("GET /events", "listEvents", "Search the log", s.listEvents, page[event]{}).searched("type"),
		on("GET /journal", "listActions", "Search the actions", s.listActions, page[action]{}).searched("kind"),
		on("GET /activity", "listActivity", "Each command and happening as one row, newest first", s.listActivity, activity{}).
			query("search", "about", "outcome", "room", "member", "since", "until", "after").paged(),
		on("GET /explain/{ref}", "explain", "Who asked, what was sent and how it ended", s.explain, explanation{}),
		on("GET /balances", "listBalances", "Everyone's credits, by member", s.listBalances, balances{}).query("at").paged(),
		on("GET /balances/{n}", "getAccount", "One member's credits and their history", s.getAccount, account{}).paged(),
	}
	for _, one := range s.sections() {
		all = append(all, one.endpoints()...)
	}
	return all
}
