import java.nio.charset.StandardCharsets;
import net.sourceforge.plantuml.BlockUml;
import net.sourceforge.plantuml.SourceStringReader;
import net.sourceforge.plantuml.abel.Entity;
import net.sourceforge.plantuml.abel.EntityPosition;
import net.sourceforge.plantuml.abel.GroupType;
import net.sourceforge.plantuml.abel.Link;
import net.sourceforge.plantuml.core.Diagram;
import net.sourceforge.plantuml.error.PSystemError;
import net.sourceforge.plantuml.sequencediagram.Event;
import net.sourceforge.plantuml.sequencediagram.Message;
import net.sourceforge.plantuml.sequencediagram.MessageExo;
import net.sourceforge.plantuml.sequencediagram.SequenceDiagram;
import net.sourceforge.plantuml.statediagram.StateDiagram;

/** Prints what PlantUML builds from each text on standard input. See mod.rs. */
public class Facts {
    private static final StringBuilder OUT = new StringBuilder();

    public static void main(String[] arguments) throws Exception {
        for (String text : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\0")) {
            try {
                for (BlockUml block : new SourceStringReader(text).getBlocks()) diagram(block.getDiagram());
            } catch (RuntimeException error) {
                fact("rejected " + error);
            }
            OUT.append('\0');
        }
        System.out.write(OUT.toString().getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    private static void diagram(Diagram diagram) {
        if (diagram instanceof PSystemError error) fact("rejected " + error.getFirstError().getError());
        if (diagram instanceof StateDiagram machine) machine(machine);
        if (diagram instanceof SequenceDiagram sequence) sequence(sequence);
    }

    private static void machine(StateDiagram machine) {
        for (Entity group : machine.groups()) vertex(group);
        for (Entity leaf : machine.leafs()) vertex(leaf);
        for (Link link : machine.getLinks()) {
            Entity source = link.isInverted() ? link.getEntity2() : link.getEntity1();
            Entity target = link.isInverted() ? link.getEntity1() : link.getEntity2();
            if (!link.isHidden() && kind(source) != null && kind(target) != null) {
                fact("arrow " + path(source) + " -> " + path(target));
            }
        }
    }

    private static void vertex(Entity entity) {
        if (kind(entity) != null) fact(kind(entity) + " " + path(entity));
    }

    private static String kind(Entity entity) {
        if (entity.isGroup()) return entity.getGroupType() == GroupType.STATE ? "state" : null;
        return switch (entity.getLeafType()) {
            case STATE -> entity.getEntityPosition() == EntityPosition.NORMAL ? "state" : "pseudostate";
            case CIRCLE_END -> "final";
            case CIRCLE_START, STATE_CHOICE, STATE_FORK_JOIN, SYNCHRO_BAR, PSEUDO_STATE, DEEP_HISTORY ->
                "pseudostate";
            default -> null;
        };
    }

    private static String path(Entity entity) {
        String path = entity.getName().startsWith("*") ? "*" : entity.getName();
        for (Entity outer = entity.getParentContainer(); outer != null && !outer.isRoot();
                outer = outer.getParentContainer()) {
            if (kind(outer) != null) path = outer.getName() + "." + path;
        }
        return path;
    }

    private static void sequence(SequenceDiagram sequence) {
        sequence.participants().forEach(participant -> fact("lifeline " + participant.getCode()));
        for (Event event : sequence.events()) {
            if (event instanceof Message message) {
                String sender = message.getParticipant1().getCode();
                fact("message " + sender + " -> " + message.getParticipant2().getCode());
                message.getMulticast().forEach(other -> fact("message " + sender + " -> " + other.getCode()));
            } else if (event instanceof MessageExo message) {
                String name = message.getParticipant().getCode();
                fact(message.getType().name().startsWith("FROM") ? "message ? -> " + name : "message " + name + " -> ?");
            }
        }
    }

    private static void fact(String fact) {
        OUT.append(fact).append('\n');
    }
}
