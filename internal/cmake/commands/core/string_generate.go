package core

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

func stringTimestamp(call *interp.Call, args []string) error {
	format, rest := "", args[1:]
	if len(rest) > 0 && rest[0] != "UTC" {
		format, rest = rest[0], rest[1:]
	}
	if len(rest) > 0 && rest[0] != "UTC" {
		return unexpected(rest[0])
	}
	var now time.Time
	if epoch, _ := call.Host.LookupEnv("SOURCE_DATE_EPOCH"); epoch == "" {
		now = call.Host.Now()
	} else {
		seconds, err := strconv.ParseInt(epoch, 10, 64)
		if err != nil {
			return fmt.Errorf("SOURCE_DATE_EPOCH is \"%s\", which is not a number of seconds", epoch)
		}
		now = time.Unix(seconds, 0)
	}
	return store(call, args[0], value.FormatTime(now, format, len(rest) > 0))
}

// stringUUID makes a name-based UUID of RFC 4122.
func stringUUID(call *interp.Call, args []string) error {
	parsed := interp.Keywords{Flags: "UPPER", Single: "NAMESPACE NAME TYPE"}.Parse(args[1:])
	if len(parsed.Rest) > 0 {
		return unexpected(parsed.Rest[0])
	}
	written := parsed.Value("NAMESPACE")
	namespace, err := hex.DecodeString(strings.ReplaceAll(written, "-", ""))
	if err != nil || len(namespace) != 16 || !strings.EqualFold(written, formatUUID(namespace)) {
		return fmt.Errorf("the NAMESPACE \"%s\" is not a UUID", written)
	}
	algorithm := parsed.Value("TYPE")
	version, known := map[string]byte{"MD5": 3, "SHA1": 5}[algorithm]
	if !known || len(parsed.Values("NAME")) < len(parsed.Groups("NAME")) {
		return errors.New("it needs a NAME, and the TYPE MD5 or SHA1")
	}
	id := hashBytes(algorithm, string(namespace)+parsed.Value("NAME"))
	id[6], id[8] = id[6]&0x0f|version<<4, id[8]&0x3f|0x80
	text := formatUUID(id)
	return store(call, args[0], choose(parsed.Has("UPPER"), value.Upper(text), text))
}

func formatUUID(id []byte) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}

func stringRandom(call *interp.Call, args []string) error {
	if len(args) == 2 {
		return errors.New("each option needs a value")
	}
	parsed := interp.Keywords{Single: "LENGTH ALPHABET RANDOM_SEED"}.Parse(args[:len(args)-1])
	alphabet, length := parsed.Value("ALPHABET"), int64(5)
	if alphabet == "" {
		// In keyboard order, which seeded results depend on.
		const letters = "qwertyuiopasdfghjklzxcvbnm"
		alphabet = letters + value.Upper(letters) + "0123456789"
	}
	if parsed.Has("LENGTH") {
		length, _ = value.LeadingInt(parsed.Value("LENGTH"))
	}
	if length < 1 {
		return errors.New("the LENGTH must be 1 or more")
	}
	if err := call.CheckSize(int(length)); err != nil {
		return err
	}
	random := interp.State[generator](call.Interp)
	if parsed.Has("RANDOM_SEED") {
		seed, _ := value.LeadingInt(parsed.Value("RANDOM_SEED"))
		random.seed(int32(seed))
	} else if random.count == 0 {
		random.seed(call.Host.RandomSeed())
	}
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[uint64(random.next())*uint64(len(alphabet))>>31]
	}
	return store(call, args[len(args)-1], string(text))
}

// generator gives the numbers of the GNU C library's rand(), so that a
// RANDOM_SEED yields what it does under CMake on Linux: r[i] = r[i-3] + r[i-31].
type generator struct {
	recent [31]uint32
	count  int
}

func (g *generator) seed(seed int32) {
	const modulus, warmUp = 1<<31 - 1, 310
	word := int64(seed)
	if word == 0 {
		word = 1
	}
	for i := range g.recent {
		g.recent[i] = uint32(word)
		word = (16807*word%modulus + modulus) % modulus
	}
	g.count = 34
	for range warmUp {
		g.next()
	}
}

// next returns 31 bits.
func (g *generator) next() uint32 {
	word := &g.recent[g.count%31]
	*word += g.recent[(g.count-3)%31]
	g.count++
	return *word >> 1
}
