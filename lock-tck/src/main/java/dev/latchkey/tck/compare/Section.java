package dev.latchkey.tck.compare;

import java.util.List;

/** A part of a report's opening, in plain text that each format lays out in its own way. */
record Section(String title, String about, List<Topic> topics) {
  /**
   * A few points under a heading.
   *
   * @param aside a lesser remark that follows the title
   */
  record Topic(String title, String aside, List<Point> points) {}

  /**
   * One statement.
   *
   * @param tag a word that sorts it, such as "yes" or "not run"
   * @param subject the stores or the fault that it is about
   * @param text whole sentences about the subject; may be empty
   * @param settings that follow the text, each to be shown as code
   */
  record Point(String tag, String subject, String text, List<String> settings) {
    Point(String tag, String subject, String text) {
      this(tag, subject, text, List.of());
    }

    /** Returns the subject and the text. */
    String plain() {
      return text.isEmpty() ? subject : subject + ". " + text;
    }
  }
}
